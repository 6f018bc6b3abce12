package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
)

// A guest is a player or a spectator, as the host sees them. A bot's visitor is zero.
type guest struct {
	riposte.Player
	visitor riposte.Visitor
}

// guestsOf must run on the match's goroutine.
func guestsOf[W, I any](a *riposte.Authority[W, I]) (all []guest) {
	for _, p := range slices.AppendSeq(slices.Collect(a.Players()), a.Spectators()) {
		visitor, _ := a.Visitor(p.ID)
		all = append(all, guest{p, visitor})
	}
	return all
}

func (m *match[W, I]) guests(ctx context.Context) (all []guest, err error) {
	err = m.host.Do(ctx, func(a *riposte.Authority[W, I]) { all = guestsOf(a) })
	return all, err
}

func (g guest) numbered(who string) bool { return strconv.Itoa(int(g.ID)) == who }

func (g guest) named(who string) bool { return strings.EqualFold(g.Name, who) }

func errNobody(who string) error {
	return fmt.Errorf("nobody here is %.40q: type players, and put a name with spaces in quotes", who)
}

func (g guest) role() string {
	switch {
	case g.Bot:
		return "bot"
	case g.Away:
		return "away"
	case g.Spectator:
		return "watching"
	}
	return "playing"
}

func (m *match[W, I]) listPlayers(ctx context.Context, _ string) (string, error) {
	guests, err := m.guests(ctx)
	if len(guests) == 0 {
		return "Nobody is here.", err
	}
	rows := []string{"number\tname\tis\tping\taddress"}
	for _, g := range guests {
		link := "-\t-"
		if from := g.visitor.Addr.Remote; from.IsValid() {
			link = fmt.Sprintf("%v\t%v", g.Ping, from.Addr())
		} else if !g.Bot {
			link = fmt.Sprintf("%v\tby the lobby", g.Ping)
		}
		rows = append(rows, fmt.Sprintf("%d\t%q\t%s\t%s", g.ID, g.Name, g.role(), link))
	}
	return columns(rows), nil
}

// find returns the guest with a number or, failing that, a name. The number comes first, so that nobody is shielded by
// taking another's for a name.
func (m *match[W, I]) find(ctx context.Context, who string) (guest, error) {
	guests, err := m.guests(ctx)
	if err != nil {
		return guest{}, err
	}
	if i := slices.IndexFunc(guests, func(g guest) bool { return g.numbered(who) }); i >= 0 {
		return guests[i], nil
	}
	switch named := slices.DeleteFunc(guests, func(g guest) bool { return !g.named(who) }); len(named) {
	case 0:
		return guest{}, errNobody(who)
	case 1:
		return named[0], nil
	default:
		return guest{}, fmt.Errorf("%d players are named %q: type players, and give a number", len(named), who)
	}
}

func (m *match[W, I]) kick(ctx context.Context, args string) (string, error) {
	who, reason := firstWord(args)
	g, err := m.find(ctx, who)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Kicked %q.", g.Name), m.host.Do(ctx, func(a *riposte.Authority[W, I]) {
		a.Kick(g.ID, cmp.Or(reason, "kicked by the host"))
		if g.Bot {
			m.crew.want = len(botsOf(a))
		}
	})
}

func (m *match[W, I]) ban(ctx context.Context, args string) (string, error) {
	who, reason := firstWord(args)
	g, err := m.find(ctx, who)
	if err == nil && g.Bot {
		err = errors.New("a bot cannot be banned: kick it")
	}
	if err == nil {
		err = m.bans.add(ctx, banOf(g.visitor, reason))
	}
	if err != nil {
		return "", err
	}
	answer := fmt.Sprintf("Banned %q.", g.Name)
	if m.bans.path == "" {
		answer += " Without --bans FILE, that lasts until the server stops."
	}
	return answer, m.enforceBans(ctx)
}

func (s *server[W, I]) listBans(context.Context, string) (string, error) {
	rows := []string{"number\tname\taddress\treason"}
	for i, b := range s.bans.all() {
		address, _ := b.Address.MarshalText()
		rows = append(rows, fmt.Sprintf("%d\t%q\t%s\t%q", i+1, b.Name, cmp.Or(string(address), "-"), b.Reason))
	}
	if len(rows) == 1 {
		return "Nobody is banned.", nil
	}
	return columns(rows), nil
}

func (s *server[W, I]) unban(ctx context.Context, number string) (string, error) {
	n, err := strconv.Atoi(number)
	all := s.bans.all()
	if err != nil || n < 1 || n > len(all) {
		return "", fmt.Errorf("there is no ban %.40q: type bans", number)
	}
	lifted := all[n-1]
	if err := s.bans.lift(ctx, lifted); err != nil {
		return "", err
	}
	return fmt.Sprintf("Lifted the ban of %q.", lifted.Name), s.enforceBans(ctx)
}

// followBans returns a function that takes up an edit of the ban file, and complains once of one that it cannot read.
func (s *server[W, I]) followBans(ctx context.Context) func() {
	enforced, complaint := s.bans.bans.Load(), ""
	return func() {
		if err := s.bans.read(); err == nil {
			complaint = ""
		} else if err.Error() != complaint {
			complaint = err.Error()
			s.log.Warn("the earlier bans stand", "cause", err)
		}
		if now := s.bans.bans.Load(); now != enforced && s.enforceBans(ctx) == nil {
			enforced = now
			s.log.Info("read the bans", "count", len(*now))
		}
	}
}

// enforceBans looks through the list off the match's goroutine, since both it and the guests may be many.
func (s *server[W, I]) enforceBans(ctx context.Context) error {
	for _, m := range s.matches() {
		_ = m.host.Do(ctx, func(*riposte.Authority[W, I]) { m.passOnBans() })
		guests, _ := m.guests(ctx) // a match that has ended has none
		for _, g := range guests {
			if s.bans.admit(g.visitor) != nil {
				_ = m.host.Do(ctx, func(*riposte.Authority[W, I]) { m.ejectIfBanned(g.ID) })
			}
		}
	}
	return ctx.Err()
}

// ejectIfBanned must run on the match's goroutine.
func (m *match[W, I]) ejectIfBanned(id riposte.PlayerID) {
	if visitor, ok := m.authority.Visitor(id); ok {
		if verdict := m.bans.admit(visitor); verdict != nil {
			m.authority.Kick(id, verdict.Error())
			m.ejected = append(m.ejected[max(len(m.ejected)+1-maxEjected, 0):], visitor)
			m.passOnBans()
		}
	}
}

// maxEjected is how many players a match remembers having kicked for a ban.
const maxEjected = 64

// passOnBans has the bans follow a match that migrates. A later host knows players by their keys alone, so it gets
// those of the list and of the people who were kicked for their addresses. It must run on the match's goroutine.
func (m *match[W, I]) passOnBans() {
	if !m.flags.Migrate {
		return
	}
	var keys []transport.PublicKey
	for _, b := range m.bans.all() {
		if b.Key != (transport.PublicKey{}) {
			keys = append(keys, b.Key)
		}
	}
	for _, v := range m.ejected {
		if m.bans.admit(v) != nil {
			keys = append(keys, v.Key)
		}
	}
	_ = m.authority.SetBanned(keys) // its limit is above maxBans and maxEjected together
}

func (m *match[W, I]) keepBots(ctx context.Context, n int) (err error) {
	stopped := m.host.Do(ctx, func(*riposte.Authority[W, I]) {
		m.crew.want = n
		err = m.crew.muster()
	})
	return cmp.Or(stopped, err)
}
