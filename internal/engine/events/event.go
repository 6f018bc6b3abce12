// Package events carries events from the authority to each player's view: once, in order, and not before their state.
//
// The authority has one Log, and a Backlog for each seat, which keeps an event until the player's client gives a
// receipt for it. The client's Queue gives that once a snapshot *backs* the event, by holding the state of its tick.
// What has no receipt is sent again on the next connection, by the same host or the next, and the Queue drops what it
// has had.
//
// A batch is one reliable message:
//
//	varint   the tick of the first snapshot that can back it
//	1 bit    its term is not the last batch's; if so, 64 bits of term
//	for each event, after a 1 bit; then a 0 bit:
//	  varint   its order, less that of the one before, or of the snapshot's tick
//	  varint   its type; one past the last marks a gap, and ends here
//	  1 bit    predicted; if so, the player or 0
//	  1 bit    in the owner's form, unless the type has only one
//	  the row
//
// Each snapshot's trailer says how far the events have come:
//
//	1 bit    the backlog is not empty; if so, a varint of its newest event's age in ticks
package events

import (
	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/entropy"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Type is one kind of event.
type Type struct {
	*schema.Plan
	// Lasting events do not belong to the level on which they were emitted.
	Lasting bool
}

// Event is one thing that happened.
type Event struct {
	Type int
	// Term names the authority that emitted it, since after a migration two may have run the same tick.
	Term  uint64
	Order Order
	// From is the player whose Predict emitted it, or 0.
	From      uint32
	Predicted bool
	// Gap makes it a mark where events were dropped, and no event.
	Gap    bool
	Values []int64
}

// Order places an event in its term. All events of one order go in one batch.
type Order int64

// OrderOf returns the order of a tick's events. Those from before a change of level within the tick come first.
func OrderOf(tick int64, early bool) Order {
	if early {
		return Order(2 * tick)
	}
	return Order(2*tick + 1)
}

// Tick returns the tick that an order is in.
func (o Order) Tick() int64 { return int64(o / 2) }

// MaxBacklog bounds the events that wait for one player, at either end, as size counts them: 32 MiB, or about 200,000
// small ones.
const MaxBacklog = 4 << 20

// size returns about how many words of memory the event takes.
func (e *Event) size() int { return 16 + len(e.Values) }

const orderTick = 18

func hasTwoForms(t *Type) bool { return t.Forms[schema.Everyone] != t.Forms[schema.Owner] }

// write codes an event from its type on.
func (e *Event) write(w *bitpack.Writer, t *Type, audience schema.Audience) {
	w.Uvarint(uint64(e.Type), 1)
	w.Bool(e.Predicted)
	if e.Predicted {
		replica.WritePlayer(w, e.From)
	}
	if hasTwoForms(t) {
		w.Bool(audience == schema.Owner)
	}
	WriteRow(w, t.Forms[audience], e.Order.Tick(), e.Values)
}

// read decodes the rest of an event whose type and order are set.
func (e *Event) read(r *bitpack.Reader, t *Type) {
	e.Predicted = r.Bool()
	if e.Predicted {
		e.From = replica.ReadPlayer(r)
	}
	audience := schema.Everyone
	if hasTwoForms(t) && r.Bool() {
		audience = schema.Owner
	}
	ReadRow(r, t.Forms[audience], e.Order.Tick(), e.Values)
}

// WriteRow codes one form of a row that has no earlier version.
func WriteRow(w *bitpack.Writer, f *schema.Form, tick int64, values []int64) {
	var scratch [schema.MaxColumns]int64
	row := scratch[:len(f.Columns)]
	f.Project(row, values)
	entropy.WritePlain(w, f, row, &entropy.Context{Tick: tick})
}

// ReadRow decodes what WriteRow wrote.
func ReadRow(r *bitpack.Reader, f *schema.Form, tick int64, values []int64) {
	var scratch [schema.MaxColumns]int64
	row := scratch[:len(f.Columns)]
	entropy.ReadPlain(r, f, row, &entropy.Context{Tick: tick})
	f.Expand(values, row)
}

// fifo is a queue in a slice, whose space is used again.
type fifo[T any] struct {
	all  []T
	head int
}

func (q *fifo[T]) items() []T { return q.all[q.head:] }
func (q *fifo[T]) push(v T)   { q.all = append(q.all, v) }

// keep drops all but the n oldest.
func (q *fifo[T]) keep(n int) { q.all = q.all[:q.head+n] }

// pop drops the n oldest.
func (q *fifo[T]) pop(n int) {
	q.head += n
	if 2*q.head >= len(q.all) {
		q.all, q.head = q.all[:copy(q.all, q.items())], 0
	}
}
