package riposte

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/transport"
)

// A seat is a place for a player or, past the game's MaxPlayers, for a spectator.
type seat[I any] struct {
	id   PlayerID // 0 while it is free
	uses uint32
	bot  bool

	visitor
	peer      *peer        // nil for a bot, and while the person is away
	inputs    *input.Inbox // it outlasts its connection, so that the player's controls come to rest
	level     uint64       // the name of the one that those are for
	awayUntil Tick
	leaving   bool
	commands  uint64 // the number of the last that was taken
	queue     commandQueue
	events    *events.Backlog // nil for a bot
	// expectedUntil is set after a migration, while the person has time to follow before they count as away.
	expectedUntil Tick

	// This tick's.
	input I
	lag   Lag
	seen  int64
}

func (a *Authority[W, I]) seatOf(id PlayerID) *seat[I] {
	if n := id.Seat(); n >= 0 && n < len(a.seats) && a.seats[n].id == id {
		return &a.seats[n]
	}
	return nil
}

// section returns the match's seats for players, or for spectators.
func (a *Authority[W, I]) section(spectators bool) []seat[I] {
	if spectators {
		return a.seats[a.rules.maxPlayers:]
	}
	return a.seats[:a.maxPlayers]
}

func (a *Authority[W, I]) freeSeat(spectator bool) int {
	n := slices.IndexFunc(a.section(spectator), func(s seat[I]) bool { return s.id == 0 })
	if n >= 0 && spectator {
		n += a.rules.maxPlayers
	}
	return n
}

// AddBot gives a seat to Game.Bot, until a person would otherwise find the match full.
func (a *Authority[W, I]) AddBot(name string) (PlayerID, error) {
	if a.game.Bot == nil {
		return 0, fmt.Errorf("%s has no bot: set Game.Bot", a.rules.name)
	}
	n := a.freeSeat(false)
	if n < 0 {
		return 0, a.full(false)
	}
	return a.occupy(n, name, nil), nil
}

// Kick takes a player's seat, and tells them and everyone else why. They still get their events so far, in a last
// view. It does nothing if there is no such player.
func (a *Authority[W, I]) Kick(id PlayerID, reason string) {
	if s := a.seatOf(id); s != nil {
		a.vacate(s, Kicked, reason)
	}
}

func (a *Authority[W, I]) occupy(n int, name string, p *peer) PlayerID {
	w, s := a.world, &a.seats[n]
	id := PlayerID(s.uses<<replica.SeatBits | uint32(n+1))
	*s = (seat[I]{id: id, uses: s.uses + 1, bot: p == nil, peer: p})
	if p != nil {
		s.visitor, s.events = p.visitor, a.events.NewBacklog(uint32(id))
	}
	for _, t := range w.seated {
		if !s.Spectator || t == w.roster.rows.table {
			addAtRest(t, n, id)
		}
	}
	*w.roster.Edit(id) = seatRow{name: cmp.Or(Printable(name, maxPlayerName), fmt.Sprint("Player ", n+1)), bot: s.bot}
	a.announce(Joined, id, "")
	if a.game.Join != nil && !s.Spectator {
		a.game.Join(&a.sim, id)
	}
	return id
}

func (a *Authority[W, I]) announce(kind NoticeKind, id PlayerID, reason string) {
	player, _ := a.world.findPlayer(id)
	a.world.notices.Emit(noticeRow{
		Kind: kind, Player: id, Name: player.Name, Spectator: player.Spectator, Reason: Printable(reason, maxReason),
	})
}

// keeps reports whether a connection that has ended leaves its seat away.
func (a *Authority[W, I]) keeps(p *peer) bool { return a.grace > 0 && p.mayReturn() }

// dismiss frees or keeps the seats of those whose connections have ended.
func (a *Authority[W, I]) dismiss() {
	a.peers = slices.DeleteFunc(a.peers, func(p *peer) bool {
		if s := a.seatOf(p.id); s != nil && s.peer == p && p.ended {
			switch {
			case a.keeps(p):
				s.peer, s.lag = nil, 0
				a.setAway(s, true)
			case p.kicked != "":
				a.vacate(s, Kicked, p.kicked)
			case errors.Is(p.conn.Err(), transport.ErrTimeout):
				a.vacate(s, TimedOut, "")
			case len(s.queue.waiting) > 0:
				return false // their last commands come first
			default:
				a.vacate(s, Left, "")
			}
		}
		return p.ended
	})
	a.expire()
}

func (a *Authority[W, I]) vacate(s *seat[I], kind NoticeKind, reason string) {
	w, id := a.world, s.id
	if s.leaving { // and Leave has kicked them
		return
	}
	s.leaving = true
	if a.game.Leave != nil && !s.Spectator {
		a.game.Leave(&a.sim, id)
	}
	if s.peer != nil && kind == Kicked {
		a.flushEvents(a.seats[id.Seat():][:1])
		s.peer.kick(reason)
	}
	if s.events != nil {
		s.events.Close()
	}
	a.announce(kind, id, reason)
	for _, t := range w.tables {
		for row := t.NextOwned(uint32(id), 0); row != nil; row = t.NextOwned(uint32(id), 0) {
			w.despawn(t, row)
		}
	}
	for _, t := range w.memories {
		if row := ofPlayer(t, id); row != nil {
			w.despawn(t, row)
		}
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
