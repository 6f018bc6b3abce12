package riposte

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/transport"
)

// A seat belongs to a key and a tab. A connection that is lost leaves its seat away, and the next one with the same two
// takes the seat back, with its id and rows. The rest is an ordinary join.

const (
	defaultGrace, maxGrace = 2 * time.Minute, 24 * time.Hour
	// suspended is the reason with which a client closes when it means to return.
	suspended = "suspended"
)

var errSeatGone = errors.New("the connection was lost, and the seat is no longer kept: join again")

// Suspend is Close for a player who may return, such as one whose page is unloading. The authority keeps their seat for
// a client with the same Key.
func (c *Client[W, I]) Suspend() { c.leave(suspended) }

// leave closes the connection for good.
func (c *Client[W, I]) leave(reason string) {
	if c.orphaned() && c.err == nil {
		c.err = &transport.Closed{Reason: reason}
	}
	c.endSession(events.Interrupted)
	c.grace, c.ended = 0, nil
	c.link.Close(reason)
}

// Resuming reports whether the client has lost its connection, and is trying to get its seat back.
func (c *Client[W, I]) Resuming() bool { return !c.lostAt.IsZero() && c.Err() == nil }

// redial replaces a connection that has timed out, for as long as the authority may be keeping the seat.
func (c *Client[W, I]) redial(now time.Time) {
	if c.orphaned() {
		c.awaitHost(now)
	}
	if !errors.Is(c.link.Err(), transport.ErrTimeout) {
		return
	}
	c.lostAt = cmp.Or(c.lostAt, now)
	if now.Sub(c.lostAt) >= c.grace {
		return
	}
	_ = c.reconnect() // if it fails, the timeout stands
}

func (c *Client[W, I]) reconnect() error {
	c.endSession(events.Interrupted)
	c.stats, c.packets, c.download.wanted = c.Stats(), 0, false
	return c.connect()
}

// seatKeptFor returns the seat that a client returns to, or nil. A tab that was closed comes back with another number,
// so any seat that is away will do for its key.
func (a *Authority[W, I]) seatKeptFor(v *visitor) *seat[I] {
	var kept *seat[I]
	for i := range a.seats {
		switch s := &a.seats[i]; {
		case s.id == 0 || s.bot || s.Key != v.Key || s.Spectator != v.Spectator:
		case s.tab == v.tab:
			return s
		case s.peer == nil && s.expectedUntil == 0 && kept == nil:
			kept = s
		}
	}
	return kept
}

// holds reports whether a seat is still a visitor's. A client that redials by itself gets that seat or none, so one
// that missed the news of its kick stays out.
func (a *Authority[W, I]) holds(v *visitor, id PlayerID) bool {
	s := a.seatOf(id)
	return s != nil && !s.bot && s.Key == v.Key && s.tab == v.tab && s.Spectator == v.Spectator
}

// supersede ends a tab's earlier connection, which the tab has given up on before the authority did. If the tab has
// changed between playing and watching, that leaves its old seat away.
func (a *Authority[W, I]) supersede(v *visitor) {
	i := slices.IndexFunc(a.peers, func(p *peer) bool { return p.is(v) && !p.superseded })
	if i >= 0 {
		old := a.peers[i]
		old.stream, old.superseded = nil, true
		if old.Spectator == v.Spectator {
			old.id = 0
		}
		old.conn.Close("the player joined again")
	}
}

// mayReturn reports whether a connection that has ended leaves its seat away.
func (p *peer) mayReturn() bool {
	switch closed, ok := errors.AsType[*transport.Closed](p.conn.Err()); {
	case p.kicked != "":
		return false
	case !ok:
		return true
	case closed.ByPeer:
		return closed.Reason == suspended
	default:
		return p.superseded
	}
}

func (a *Authority[W, I]) setAway(s *seat[I], away bool) {
	s.expectedUntil = 0
	if away == (s.awayUntil != 0) {
		return
	}
	row, kind := a.world.roster.Edit(s.id), Resumed
	s.awayUntil, row.away = 0, away
	if away {
		s.awayUntil, kind = a.tick+1+Tick(a.rules.ticks(a.grace)), Dropped
	}
	a.announce(kind, s.id, "")
}

// expire frees the seats that have been away for too long.
func (a *Authority[W, I]) expire() {
	for i := range a.seats {
		switch s := &a.seats[i]; {
		case s.peer != nil:
		case s.expectedUntil != 0 && s.expectedUntil <= a.tick:
			a.setAway(s, true)
		case s.awayUntil != 0 && s.awayUntil <= a.tick:
			a.vacate(s, TimedOut, "")
		}
	}
}
