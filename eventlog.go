package riposte

import (
	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/entropy"
	"github.com/riposte-net/riposte/internal/replica"
	"github.com/riposte-net/riposte/internal/schema"
)

// eventLog is the authority's events since the last snapshot, coded once for all who get them. Beside each snapshot,
// a player's events go in one reliable message:
//
//	8 bits   kindEvents
//	varint   the snapshot's tick
//	for each event, after a 1 bit; then a 0 bit:
//	  varint   how many ticks before the snapshot
//	  varint   the stream
//	  1 bit    predicted; if so, the player, and a varint ordinal
//	  1 bit    in the owner's form, unless the stream has only one
//	  the row
//
// A command is 8 bits of kindCommand, a varint for its stream, and the row.
type eventLog struct {
	events []loggedEvent
	bits   bitpack.Writer
}

const orderEventTick = 18

type loggedEvent struct {
	tick     Tick
	from, to PlayerID
	coded    [2]struct{ from, bits int } // for each audience
}

func (l *eventLog) reset() {
	l.events = l.events[:0]
	l.bits.Reset()
}

// record adds a tick's events.
func (l *eventLog) record(w *world, tick Tick) {
	for _, s := range w.events {
		for _, it := range s.items {
			w.mistakes.check(s.Plan, s.Pack(w.values, it.data))
			e := loggedEvent{tick: tick, from: it.from, to: it.to}
			for audience := range e.coded {
				if audience > 0 && !hasTwoForms(s) {
					e.coded[audience] = e.coded[0]
					break
				}
				e.coded[audience].from = l.bits.Len()
				l.code(s, it, schema.Audience(audience), tick, w.values)
				e.coded[audience].bits = l.bits.Len() - e.coded[audience].from
			}
			l.events = append(l.events, e)
		}
	}
}

func hasTwoForms(s *stream) bool { return s.Forms[schema.Everyone] != s.Forms[schema.Owner] }

func (l *eventLog) code(s *stream, it streamItem, audience schema.Audience, tick Tick, values []int64) {
	l.bits.Uvarint(uint64(s.number), 1)
	if l.bits.Bool(it.from != 0); it.from != 0 {
		replica.WritePlayer(&l.bits, uint32(it.from))
		l.bits.Uvarint(uint64(it.ordinal), 0)
	}
	if hasTwoForms(s) {
		l.bits.Bool(audience == schema.Owner)
	}
	writeRow(&l.bits, s.Forms[audience], tick, values)
}

// write makes the message for a player who has been playing since a tick, and reports whether it holds any event.
func (l *eventLog) write(w *bitpack.Writer, player PlayerID, since, now Tick) (some bool) {
	w.Reset()
	w.Bits(kindEvents, 8)
	w.Uvarint(uint64(now), orderEventTick)
	for i := range l.events {
		e := &l.events[i]
		if e.tick <= since || e.to != 0 && e.to != player {
			continue
		}
		coded := e.coded[schema.Everyone]
		if e.from == player || e.to == player {
			coded = e.coded[schema.Owner]
		}
		w.Bool(true)
		w.Uvarint(uint64(now-e.tick), 0)
		w.Splice(&l.bits, coded.from, coded.bits)
		some = true
	}
	w.Bool(false)
	return some
}

// writeRow codes a row that has no earlier version.
func writeRow(w *bitpack.Writer, f *schema.Form, tick Tick, values []int64) {
	var scratch [schema.MaxColumns]int64
	row := scratch[:len(f.Columns)]
	f.Project(row, values)
	entropy.WritePlain(w, f, row, &entropy.Context{Tick: int64(tick)})
}

func readRow(r *bitpack.Reader, f *schema.Form, tick Tick, values []int64) {
	var scratch [schema.MaxColumns]int64
	row := scratch[:len(f.Columns)]
	entropy.ReadPlain(r, f, row, &entropy.Context{Tick: int64(tick)})
	f.Expand(values, row)
}
