package riposte

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/input"
	"github.com/riposte-net/riposte/internal/replica"
	"github.com/riposte-net/riposte/transport"
)

// A seat is a place for a player, who is a bot unless they have a peer.
type seat[I any] struct {
	id   PlayerID // 0 while it is free
	uses uint32
	peer *peer

	leaving bool

	// This tick's.
	input I
	lag   Lag
	seen  int64
}

func (s *seat[I]) isBot() bool { return s.id != 0 && s.peer == nil }

func (a *Authority[W, I]) seatOf(id PlayerID) *seat[I] {
	if n := id.Seat(); n >= 0 && n < len(a.seats) && a.seats[n].id == id {
		return &a.seats[n]
	}
	return nil
}

func (a *Authority[W, I]) freeSeat() int {
	return slices.IndexFunc(a.seats, func(s seat[I]) bool { return s.id == 0 })
}

// AddBot gives a seat to Game.Bot, until a person would otherwise find the match full.
func (a *Authority[W, I]) AddBot(name string) (PlayerID, error) {
	if a.game.Bot == nil {
		return 0, fmt.Errorf("%s has no bot: set Game.Bot", a.rules.name)
	}
	n := a.freeSeat()
	if n < 0 {
		return 0, a.full()
	}
	return a.occupy(n, name, nil), nil
}

// Kick takes a player's seat, and tells them and everyone else why. It does nothing if there is no such player.
func (a *Authority[W, I]) Kick(id PlayerID, reason string) {
	if s := a.seatOf(id); s != nil {
		if s.peer != nil {
			s.peer.kick(reason)
		}
		a.vacate(s, Kicked, reason)
	}
}

func (a *Authority[W, I]) full() error {
	return &transport.Refusal{Reason: transport.ErrFull, Detail: fmt.Sprintf("the match is full (%d of %[1]d)", len(a.seats))}
}

// accept holds a place for a client, which gets its seat once it has the level.
func (a *Authority[W, I]) accept(request *transport.Request) error {
	name, err := a.rules.checkHello(request.Hello)
	if err != nil {
		return err
	}
	people := 0
	for _, p := range a.peers {
		if p.conn.Err() == nil {
			people++
		}
	}
	if people >= len(a.seats) {
		return a.full()
	}
	a.peers = append(a.peers, &peer{conn: request.Conn, name: name, allowance: commandBurst})
	return nil
}

// How long a client may hold a place without answering an offer, and without playing.
const maxAnswer, maxLoading = 30 * time.Second, 2 * time.Minute

// admit moves each client on toward playing the present level.
func (a *Authority[W, I]) admit() {
	level := &a.world.level
	for _, p := range a.peers {
		switch waited := a.rules.duration(float64(a.tick - p.since)); {
		case p.conn.Err() != nil:
		case p.stage == connected || p.level != level.serial:
			p.offer(level, a.tick)
		case p.stage == ready:
			a.begin(p)
		case p.stage == offered && waited > maxAnswer, p.stage == downloading && waited > maxLoading:
			p.kick("the level took too long to load")
		}
	}
}

// begin starts a stream of snapshots to a client that has the level, and seats it if it is new.
func (a *Authority[W, I]) begin(p *peer) {
	if p.id == 0 {
		n := a.freeSeat()
		for i := len(a.seats) - 1; n < 0 && i >= 0; i-- {
			if a.seats[i].isBot() {
				a.vacate(&a.seats[i], Left, "")
				n = i
			}
		}
		if n < 0 {
			return // whoever made room for it leaves at the end of this tick
		}
		p.inputs = input.NewInbox(a.rules.inputRules, int64(a.tick))
		p.id = a.occupy(n, p.name, p)
	}
	if p.level != a.world.level.serial {
		return // Join changed it
	}
	mark := replica.Mark{Number: p.snapshots, Tick: int64(a.tick)}
	p.stage, p.stream = playing, replica.NewSender(a.history, uint32(p.id), mark)
	p.send(start{hash: a.world.level.hash, player: p.id, seed: a.publicSeed, maxLag: a.maxLag, mark: mark}.encode())
}

func (a *Authority[W, I]) occupy(n int, name string, p *peer) PlayerID {
	w, s := a.world, &a.seats[n]
	id := PlayerID(s.uses<<replica.SeatBits | uint32(n+1))
	*s = seat[I]{id: id, uses: s.uses + 1, peer: p}
	for _, t := range w.seated {
		addAtRest(t, n, id)
	}
	name = cmp.Or(printable(name, maxPlayerName), fmt.Sprint("Player ", n+1))
	*w.roster.Edit(id) = seatRow{name: name, bot: p == nil}
	w.notices.Emit(noticeRow{Kind: Joined, Player: id, Name: name})
	if a.game.Join != nil {
		a.game.Join(&a.sim, id)
	}
	return id
}

// dismiss frees the seats of those whose connections have ended.
func (a *Authority[W, I]) dismiss() {
	a.peers = slices.DeleteFunc(a.peers, func(p *peer) bool {
		if s := a.seatOf(p.id); s != nil && p.ended {
			switch {
			case p.kicked != "":
				a.vacate(s, Kicked, p.kicked)
			case errors.Is(p.conn.Err(), transport.ErrTimeout):
				a.vacate(s, TimedOut, "")
			default:
				a.vacate(s, Left, "")
			}
		}
		return p.ended
	})
}

func (a *Authority[W, I]) vacate(s *seat[I], kind NoticeKind, reason string) {
	w, id := a.world, s.id
	if s.leaving { // and Leave has kicked them
		return
	}
	if s.leaving = true; a.game.Leave != nil {
		a.game.Leave(&a.sim, id)
	}
	player, _ := w.findPlayer(id)
	w.notices.Emit(noticeRow{Kind: kind, Player: id, Name: player.Name, Reason: printable(reason, maxReason)})
	for _, t := range w.tables {
		for row := t.NextOwned(uint32(id), 0); row != nil; row = t.NextOwned(uint32(id), 0) {
			w.despawn(t, row)
		}
	}
	for _, t := range w.memories {
		t.Remove(ofPlayer(t, id))
	}
	for _, c := range w.commands {
		c.drop(id)
	}
	*s = seat[I]{uses: s.uses}
}

// updatePings refreshes each player's ping every two seconds, in turn.
func (a *Authority[W, I]) updatePings() {
	period := 2 * a.rules.tickRate
	for n := int(a.tick % Tick(period)); n < len(a.seats); n += period {
		if s := &a.seats[n]; s.peer != nil {
			a.world.roster.Edit(s.id).pingMillis = int(min(s.peer.conn.Stats().RTT.Milliseconds(), maxPingMillis))
		}
	}
}
