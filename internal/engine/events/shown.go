package events

import (
	"slices"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// shown is the events that a view has had, and that may come again: those that the client predicted, and those from
// ticks that a migration took back. Each stands for one later event that is like it, which then does not fire.
type shown struct {
	queue *Queue
	// In ticks: how far a correction may move an event, how far if it also changes what the event is about, how long an
	// event is awaited, and how far back a migration may go.
	maxShift, maxChangedShift, maxWait, maxRollback int64

	awaited  []awaited
	next     int   // where the last match was, which is nearly always just before the next
	known    int64 // the tick through which all the authority's events have been compared
	stranded bool  // some may be awaited that the newest prediction lacks
	revoked  bool  // some may be from ticks that were taken back

	migrates bool
	recent   fifo[*item] // the authority's latest, if the match migrates
}

type awaited struct {
	*item       // as it fired; nil once it has been confirmed
	tick  int64 // at which it was last predicted
	state standing
}

type standing uint8

const (
	expected  standing = iota // the newest prediction has it
	displaced                 // that lacks it
	stale                     // an earlier session predicted it
	revoked                   // an earlier host emitted it, after the checkpoint
)

// maxRecent bounds the events that are remembered in case of a migration.
const maxRecent = 4096

func newShown(q *Queue, tickRate int) shown {
	second := int64(tickRate)
	return shown{
		queue: q, maxShift: max(second/2, 2), maxChangedShift: max(second/10, 1), maxWait: second + max(second/4, 2),
		maxRollback: 15 * second,
	}
}

// Begin starts a session at a tick. If its authority is not the last one's, fork is the tick that it went on from.
func (q *Queue) Begin(tick int64, term uint64, fork int64, migrates bool) {
	s := &q.shown
	s.migrates = migrates
	kept := slices.DeleteFunc(s.recent.items(), func(it *item) bool {
		discarded := it.Term != term && it.Order.Tick() > fork
		if discarded {
			s.awaited = append(s.awaited, awaited{it, max(it.Order.Tick(), tick), revoked})
			s.stranded, s.revoked = true, true
		}
		return discarded
	})
	s.recent.keep(len(kept))
}

// Replay precedes predicting the ticks after one afresh.
func (q *Queue) Replay(after int64) {
	s := &q.shown
	for i := range s.awaited {
		if a := &s.awaited[i]; a.tick > after && a.state == expected {
			a.state, s.stranded = displaced, true
		}
	}
}

// Predict takes in an event that the client has predicted, and reports whether it is to fire. One that only a replay
// brings is left to the authority.
func (q *Queue) Predict(e *Event, replayed bool) bool {
	s := &q.shown
	if s.stranded {
		if a := s.match(e, func(a *awaited, like likeness, shift int64) bool {
			switch {
			case !s.isStranded(a):
				return false
			case like == unlike:
				return replayed && a.state <= displaced && shift <= s.maxChangedShift
			}
			return shift <= s.maxShift
		}); a != nil {
			a.tick, a.state = e.Order.Tick(), expected
			return false
		}
	}
	if !replayed {
		s.awaited = append(s.awaited, awaited{item: q.clone(e), tick: e.Order.Tick()})
	}
	return !replayed
}

func (s *shown) isStranded(a *awaited) bool { return a.state != expected || a.tick <= s.known }

// confirm takes in an event of the authority's, and reports whether the view has had it.
func (s *shown) confirm(e *Event) bool {
	if s.migrates {
		s.recent.push(s.queue.clone(e))
	}
	if !e.Predicted && !s.revoked {
		return false
	}
	a := s.match(e, func(a *awaited, like likeness, shift int64) bool {
		switch {
		case like == identical:
			return true
		case a.state == revoked:
			return like == alike && shift == 0
		case like == alike:
			return shift <= s.maxShift || a.tick < e.Order.Tick() || s.isStranded(a)
		}
		return a.state != stale && (shift == 0 || shift <= s.maxChangedShift && s.isStranded(a))
	})
	if a != nil {
		s.queue.release(a.item)
		a.item = nil
	}
	return a != nil
}

// match returns, of the awaited events that could be the given one, the most like it and then the nearest, or nil.
func (s *shown) match(e *Event, could func(a *awaited, like likeness, shift int64) bool) (best *awaited) {
	bestLike, bestShift, from := unlike, int64(0), s.next
	for n := range s.awaited {
		i := (from + n) % len(s.awaited)
		a := &s.awaited[i]
		if a.item == nil || a.Type != e.Type || a.From != e.From || a.Predicted != e.Predicted {
			continue
		}
		like, shift := compare(s.queue.types[e.Type].Plan, a.Values, e.Values), a.tick-e.Order.Tick()
		shift = max(shift, -shift)
		better := best == nil || like < bestLike || like == bestLike && shift < bestShift
		if !better || !could(a, like, shift) {
			continue
		}
		best, bestLike, bestShift, s.next = a, like, shift, i+1
		if like == identical && shift == 0 {
			break
		}
	}
	return best
}

type likeness uint8

const (
	identical likeness = iota
	alike              // they differ only in where and when
	unlike
)

// compare passes over the columns that are not sent to every view that could have predicted the event.
func compare(plan *schema.Plan, a, b []int64) (like likeness) {
	for i := range plan.Columns {
		switch c := &plan.Columns[i]; {
		case a[i] == b[i] || c.Audience == schema.Authority:
		case c.Step != 0 || c.Kind != schema.Number && c.Kind != schema.Opaque || plan.IsRef(i):
			like = alike
		default:
			return unlike
		}
	}
	return like
}

// settle notes that the authority's events through a tick have all come, and cancels those that are overdue.
func (s *shown) settle(known int64) {
	q := s.queue
	s.known, s.stranded, s.revoked = max(s.known, known), false, false
	s.awaited = slices.DeleteFunc(s.awaited, func(a awaited) bool {
		switch {
		case a.item == nil:
		case a.tick+s.maxWait < s.known:
			a.outcome, a.session, a.due = Cancelled, q.session, 0
			q.backed.push(a.item)
		default:
			s.stranded, s.revoked = s.stranded || s.isStranded(&a), s.revoked || a.state == revoked
			return false
		}
		return true
	})
	recent, n := s.recent.items(), 0
	for ; n < len(recent) && (len(recent)-n > maxRecent || recent[n].Order.Tick() < s.known-s.maxRollback); n++ {
		q.release(recent[n])
	}
	s.recent.pop(n)
}

func (s *shown) endSession() {
	for i := range s.awaited {
		s.awaited[i].state = max(s.awaited[i].state, stale)
	}
	s.known, s.stranded = 0, true
}
