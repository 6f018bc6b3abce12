package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/invite"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/party"
)

// lobbyFlags are what hosts and guests share.
type lobbyFlags struct {
	Lobby     string `placeholder:"URL" help:"The lobby at which the match is listed."`
	Region    string `help:"The match's region, in lists and quick matches."`
	Token     string `help:"Proof of your account, for a lobby that asks for one."`
	RelayOnly bool   `help:"Hide this machine's address from other players, behind the lobby's relay."`
}

func (f lobbyFlags) token() string { return f.Token }

// listingFlags say how play and serve list their match.
type listingFlags struct {
	lobbyFlags
	MatchName   string `placeholder:"NAME" help:"The match's name in lists."`
	Private     bool   `help:"Keep the match off the lobby's list, for those who have its code or link."`
	TicketsOnly bool   `help:"Admit only those who come through the lobby, as --private does."`
	Migrate     bool   `help:"Let a player take the match over when this host goes. They learn all hidden state."`
}

// lobbyOnly reports whether players must come through the lobby, so that no other directory is of use.
func (f listingFlags) lobbyOnly() bool { return f.Private || f.TicketsOnly || f.RelayOnly }

func (f listingFlags) check() error {
	if f.Lobby == "" {
		if f.Private || f.TicketsOnly || f.Migrate || f.RelayOnly {
			return mistake("--private, --tickets-only, --migrate and --relay-only need a lobby: add --lobby URL")
		}
		return nil
	}
	if _, err := lobby.ParseInvitation(f.Lobby); err != nil {
		return mistake("--lobby: %w", err)
	}
	return nil
}

// listing describes the match, but for what only its world knows.
func (s *server[W, I]) listing() (lobby.Listing, error) {
	f := s.flags
	l, err := party.Complete(s.Game, lobby.Listing{
		Name: cmp.Or(f.MatchName, s.Title), Region: f.Region, Seats: s.maxPlayers,
		Private: f.Private, Password: f.Password, Migrate: f.Migrate, Dedicated: true,
	})
	if errors.Is(err, lobby.ErrInvalid) {
		err = usageError{err}
	}
	return l, err
}

// listInLobby comes before the authority, which needs the epoch.
func (m *match[W, I]) listInLobby(ctx context.Context) error {
	if m.flags.Lobby == "" {
		return nil
	}
	l, err := m.listing()
	if err != nil {
		return err
	}
	at, _ := lobby.ParseInvitation(m.flags.Lobby) // the flags were checked
	if address, page := m.ports.listed(at.Loopback()); !m.flags.RelayOnly {
		l.Address = address
		if m.Client != "" {
			l.Page = page
		}
	}
	m.listed, err = party.List(ctx, party.HostConfig{
		// A match's code follows from the key and the tab, so each number keeps its own across restarts.
		Lobby:   lobby.Config{URL: m.flags.Lobby, Key: m.key, Tab: uint64(m.number - 1), Token: m.flags.token},
		Listing: l, RelayOnly: m.flags.RelayOnly,
	})
	if err != nil {
		return fmt.Errorf("--lobby: %w", err)
	}
	// The term outlasts ctx, so that run can tell a stop from a replacement.
	m.term, m.stage = m.listed.Stage(context.WithoutCancel(ctx))
	m.stage.Revise = func(l *lobby.Listing) { l.Grows, l.Closing = m.prospect.Grows, m.prospect.Fading || m.draining() }
	if m.room != nil {
		m.room.SetName(m.listed.Invitation().Match)
	}
	return nil
}

// admit lets in whoever comes to the server's own ports, as if there were no lobby, unless the flags ask for tickets.
func (s *server[W, I]) admit(byTicket func(riposte.Visitor) error) func(riposte.Visitor) error {
	return func(v riposte.Visitor) error {
		if s.draining() && !v.Returning {
			return errShuttingDown
		}
		from := v.Addr.Remote.Addr()
		open := !s.flags.Private && !s.flags.TicketsOnly || s.plays && from.IsLoopback() // the host's own browser
		walksIn := open && from.IsValid() && v.Ticket == ""
		if err := s.bans.admit(v); err != nil || walksIn || byTicket == nil {
			return err
		}
		return byTicket(v)
	}
}

// ownPage returns the link for the host's own browser. Through the lobby it follows the match to any later host, but a
// lobby lets in only a page that the listing names.
func (m *match[W, I]) ownPage() string {
	if m.stage.Listing.Page == "" || m.ports.front.Encrypts() || m.ports.front.Link() != "" {
		return m.ports.ownLink()
	}
	link := m.listed.Invitation()
	query := url.Values{"lobby": {link.Lobby}, "match": {link.Match}}
	return m.ports.ownLink() + "?" + query.Encode() + "#lobbykey=" + link.Key.String()
}

func (m *match[W, I]) announceListing() {
	link := m.listed.Invitation()
	m.say("Friends can join at %s", link)
	if m.flags.Private {
		m.say("The match is private, and its code is %s", link.Match)
	} else {
		m.say("The match is listed, and its code is %s", link.Match)
	}
}

// watchLobby returns a function that logs the lobby's comings and goings.
func (m *match[W, I]) watchLobby() func() {
	online := true
	return func() {
		state := m.listed.State()
		switch {
		case online && !state.Online:
			m.log.Warn("the match goes on, but nobody can find it", "cause", state.Err)
		case !online && state.Online:
			m.log.Info("the lobby is back")
		}
		online = state.Online
	}
}

// hostTerm runs the authority until ctx ends or the lobby gives the match to another host. A program that has a player
// of its own then stays, for their window or their page.
func (m *match[W, I]) hostTerm(ctx context.Context) error {
	if m.listed == nil {
		return m.host.Run(ctx)
	}
	term, end := context.WithCancelCause(ctx)
	defer end(nil)
	defer context.AfterFunc(m.term, func() { end(context.Cause(m.term)) })()
	err := m.host.Run(term)
	switch cause := context.Cause(term); {
	case err != nil || ctx.Err() != nil:
		return err
	case m.plays && errors.Is(cause, lobby.ErrReplaced):
		m.note("This host was cut off, and the match has another. Play on at %s", m.listed.Invitation())
		<-ctx.Done()
		return nil
	default:
		return fmt.Errorf("this host was cut off from the lobby: %w", cause)
	}
}

// referee hosts a match that this program began as a guest of.
func (inv *invocation[W, I]) referee() party.Referee[W, I] {
	r := party.Referee[W, I]{Game: inv.Game, Setup: inv.setUp, Describe: inv.Describe, Report: inv.report}
	r.Watch = func(a *riposte.Authority[W, I]) {
		inv.log.Info("hosting", "epoch", a.Epoch(), "tick", a.Tick())
		if inv.Watch != nil {
			inv.Watch(a, inv.log)
		}
	}
	return r
}

// setUp runs Program.Setup, for one match at a time.
func (inv *invocation[W, I]) setUp(a *riposte.Authority[W, I]) error {
	if inv.Setup == nil {
		return nil
	}
	inv.settingUp.Lock()
	defer inv.settingUp.Unlock()
	return inv.Setup(a.World())
}

// lobbyVenue takes a link to a match, or to a lobby for a quick match.
func (inv *invocation[W, I]) lobbyVenue(link invite.Link, flags guestFlags) (Venue, error) {
	v := inv.venue(link, flags)
	v.Address = lobby.Invitation{Lobby: link.Lobby, Match: link.Match}.String()
	config := party.Config{
		Lobby:  lobby.Invitation{Lobby: link.Lobby, Match: link.Match, Key: lobby.Key(link.LobbyKey)}.String(),
		Filter: lobby.Filter{Region: flags.Region}, Token: flags.token, Client: v.config, RelayOnly: flags.RelayOnly,
	}
	switch {
	case flags.NoHosting && flags.Migrate:
		return v, mistake("--migrate is for a match that you begin: leave it out, or --no-hosting")
	case !flags.NoHosting:
		config.Serve, config.Quick = inv.referee().Serve, true
		config.Listing = &lobby.Listing{Name: inv.Title, Region: flags.Region, Migrate: inv.Migrate || flags.Migrate}
	}
	v.party = &config
	return v, nil
}
