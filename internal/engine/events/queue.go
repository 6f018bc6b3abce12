package events

import (
	"errors"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/replica"
)

// Outcome is what a view learns of an event.
type Outcome uint8

// The outcomes.
const (
	Fired     Outcome = iota // it happens now
	Confirmed                // it fired ahead of the authority, which has now had it too
	Cancelled                // it fired, and never happened
)

// Queue is a client's events, from their arrival until its view reaches them. It outlasts sessions, each of which is
// one stream of snapshots.
type Queue struct {
	// Overflowed is set once events have been dropped that waited for a frame.
	Overflowed bool

	maxAge int64
	types  []Type
	free   [][]*item // by type
	size   int       // of the items that have arrived or are backed

	arrived fifo[*item] // and wait for a snapshot
	carried []*item     // from the end of the last level
	backed  fifo[*item]
	seen    []progress // in each of the last few terms
	shown   shown
	missed  bool

	session int
	stream  stream
}

// A stream is what a Queue knows of its present session.
type stream struct {
	batches   fifo[batch] // of the arrived events
	receipts  uint64      // counts the batches that have been backed
	term      uint64      // the last batch's
	snapshots fifo[int64] // the ticks of the latest that can back events
	through   int64       // the tick of the last event that was backed
	// The snapshot at the tick asOf said that no event is later than newest.
	asOf, newest int64
}

type item struct {
	Event
	outcome Outcome
	session int
	due     int64
}

type batch struct {
	progress
	snapshot int64
	length   int
}

type progress struct {
	term  uint64
	order Order
}

const (
	keptTerms, keptSnapshots = 8, 16
	// A client that draws no frames, such as a hidden tab, keeps this many events, and all of so many seconds.
	maxUndrawn, undrawnSeconds = 1 << 15, 30
)

// NewQueue returns an empty queue for a game with a tick rate.
func NewQueue(types []Type, tickRate int) *Queue {
	q := &Queue{maxAge: undrawnSeconds * int64(tickRate), types: types, free: make([][]*item, len(types))}
	q.shown = newShown(q, tickRate)
	return q
}

func (q *Queue) newItem(kind int) *item {
	if len(q.free[kind]) == 0 {
		width := len(q.types[kind].Columns)
		items := make([]item, 32)
		values := make([]int64, len(items)*width)
		for i := range items {
			items[i].Values = values[i*width:][:width]
			q.free[kind] = append(q.free[kind], &items[i])
		}
	}
	free := q.free[kind]
	it := free[len(free)-1]
	q.free[kind] = free[:len(free)-1]
	*it = item{Event: Event{Type: kind, Values: it.Values}}
	q.size += it.size()
	return it
}

func (q *Queue) clone(e *Event) *item {
	it := q.newItem(e.Type)
	values := it.Values
	copy(values, e.Values)
	it.Event = *e
	it.Values = values
	return it
}

func (q *Queue) release(items ...*item) {
	for _, it := range items {
		q.size -= it.size()
		q.free[it.Type] = append(q.free[it.Type], it)
	}
}

var errFlood = errors.New("more events came than an authority keeps")

// Read takes in a batch.
func (q *Queue) Read(r *bitpack.Reader) {
	s := &q.stream
	b := batch{snapshot: int64(min(r.Uvarint(orderTick), replica.MaxTick))}
	if r.Bool() {
		s.term = r.Bits(64)
	}
	b.progress = progress{s.term, OrderOf(b.snapshot, false)}
	had := q.progressIn(s.term).order
	for r.Bool() {
		b.order += Order(r.Varint(0))
		kind := r.Count(1, len(q.types))
		it := q.newItem(kind % len(q.types))
		it.Term, it.Order, it.Gap = s.term, b.order, kind == len(q.types)
		if !it.Gap {
			it.read(r, &q.types[kind])
		}
		if b.order <= had || r.Err() != nil {
			q.release(it)
			continue
		}
		q.arrived.push(it)
		b.length++
		if q.size > MaxBacklog && len(q.backed.items()) > 0 {
			q.drop(len(q.backed.items()))
		}
		if q.size > 4*MaxBacklog {
			r.Fail(errFlood)
		}
	}
	s.batches.push(b)
	if len(s.batches.items()) > MaxBacklog/16 {
		r.Fail(errFlood)
	}
}

// drop gives up the oldest events that wait for a frame.
func (q *Queue) drop(n int) {
	q.release(q.backed.items()[:n]...)
	q.backed.pop(n)
	q.missed, q.Overflowed = q.missed || n > 0, q.Overflowed || n > 0
}

// Skip gives a receipt for a batch that is not read.
func (q *Queue) Skip() { q.stream.receipts++ }

func (q *Queue) progressIn(term uint64) *progress {
	i := slices.IndexFunc(q.seen, func(p progress) bool { return p.term == term })
	if i < 0 {
		q.seen = append(q.seen[max(len(q.seen)+1-keptTerms, 0):], progress{term: term})
		i = len(q.seen) - 1
	}
	return &q.seen[i]
}

// ReadStatus takes in the events' part of the trailer of the snapshot at a tick.
func (q *Queue) ReadStatus(r *bitpack.Reader, tick int64) {
	q.stream.asOf, q.stream.newest = tick, 0
	if r.Bool() {
		q.stream.newest = tick - int64(min(r.Uvarint(2), uint64(tick)))
	}
}

// Snapshot notes that the client has the whole state of a tick.
func (q *Queue) Snapshot(tick int64) {
	s := &q.stream.snapshots
	s.push(tick)
	s.pop(max(len(s.items())-keptSnapshots, 0))
}

// Back makes the events due that the snapshots so far can back, and returns how many batches this session has backed.
func (q *Queue) Back() (receipts uint64) {
	s := &q.stream
	snapshots := s.snapshots.items()
	if len(snapshots) == 0 {
		return s.receipts
	}
	for _, it := range q.carried {
		q.schedule(it, snapshots[0])
	}
	q.carried = q.carried[:0]
	for len(s.batches.items()) > 0 {
		i, _ := slices.BinarySearch(snapshots, s.batches.items()[0].snapshot)
		if i == len(snapshots) {
			break
		}
		q.backBatch(snapshots[i], false)
	}
	backed, old := q.backed.items(), 0
	for len(backed)-old > maxUndrawn && backed[old].due < s.asOf-q.maxAge {
		old++
	}
	q.drop(old)
	if s.through >= s.newest {
		q.shown.settle(s.asOf)
	} else {
		q.shown.settle(s.through)
	}
	return s.receipts
}

func (q *Queue) backBatch(due int64, carry bool) {
	s := &q.stream
	b := s.batches.items()[0]
	for _, it := range q.arrived.items()[:b.length] {
		if carry && !it.Gap && q.types[it.Type].Lasting {
			q.carried = append(q.carried, it)
		} else {
			q.schedule(it, due)
		}
	}
	seen := q.progressIn(b.term)
	seen.order = max(seen.order, b.order)
	s.through, s.receipts = b.order.Tick(), s.receipts+1
	q.arrived.pop(b.length)
	s.batches.pop(1)
}

func (q *Queue) schedule(it *item, due int64) {
	if !it.Gap && q.shown.confirm(&it.Event) {
		it.outcome = Confirmed
	}
	it.session, it.due = q.session, due
	q.backed.push(it)
}

// Ending is why a session ends.
type Ending uint8

// The endings.
const (
	Interrupted Ending = iota // the events that are not backed will be sent again
	LevelOver                 // they fire in its last view, but for the lasting ones, which wait for the next level
	MatchOver                 // they all fire in its last view
)

// End ends the present session. It returns Back's count, and whether the session has events left for a last view.
func (q *Queue) End(why Ending) (receipts uint64, left bool) {
	q.Back()
	for why != Interrupted && len(q.stream.batches.items()) > 0 {
		q.backBatch(0, why == LevelOver)
	}
	q.release(q.arrived.items()...)
	q.arrived.keep(0)
	q.shown.endSession()
	backed := q.backed.items()
	receipts, left = q.stream.receipts, len(backed) > 0 && backed[len(backed)-1].session == q.session
	q.session, q.stream = q.session+1, stream{}
	return receipts, left
}

// Session returns the number of the present session, or of the next.
func (q *Queue) Session() int { return q.session }

// Fire hands over what is due by a moment of a session, and reports whether events were missed since the last call.
// Those of earlier sessions are, unless they are lasting.
func (q *Queue) Fire(session int, moment float64, fire func(*Event, Outcome)) (missed bool) {
	n := 0
	for _, it := range q.backed.items() {
		if it.session > session || it.session == session && float64(it.due) > moment {
			break
		}
		if it.Gap || it.session < session && !q.types[it.Type].Lasting {
			q.missed = true
		} else {
			fire(&it.Event, it.outcome)
		}
		q.release(it)
		n++
	}
	q.backed.pop(n)
	missed, q.missed = q.missed, false
	return missed
}
