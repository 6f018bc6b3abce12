package riposte

import (
	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/codec/entropy"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/transport"
)

// eventLog is one player's events since the last snapshot. They go beside the next, in one reliable message:
//
//	8 bits   kindEvents
//	varint   the snapshot's tick
//	for each event, after a 1 bit; then a 0 bit:
//	  varint   how many ticks before the snapshot
//	  varint   the stream
//	  1 bit    predicted; if so, the player or 0, and a varint ordinal
//	  1 bit    in the owner's form, unless the stream has only one
//	  the row
type eventLog struct {
	bits bitpack.Writer
	sent int // the bytes of the last message
}

const orderEventTick = 18

func (l *eventLog) add(event *bitpack.Writer, snapshot Tick) {
	if l.bits.Len() == 0 {
		l.bits.Bits(kindEvents, 8)
		l.bits.Uvarint(uint64(snapshot), orderEventTick)
	}
	l.bits.Splice(event, 0, event.Len())
}

func (l *eventLog) send(conn *transport.Conn) {
	l.sent = 0
	if l.bits.Len() > 0 {
		l.bits.Bool(false)
		// The queue is full only when the player has been unreachable for long enough not to miss these.
		_ = conn.Send(eventChannel, l.bits.Bytes())
		l.sent = len(l.bits.Bytes())
		l.bits.Reset()
	}
}

// logEvents codes each of the tick's events once for each audience, and adds it to the logs of those whom it reaches.
func (a *Authority[W, I]) logEvents(snapshot Tick) {
	w := &a.world.world
	w.enter(viewing, 0)
	for _, s := range w.events {
		for i := range s.items {
			it := &s.items[i]
			w.mistakes.check(s.Plan, s.Pack(w.values, it.data))
			for audience := range a.coded {
				codeEvent(&a.coded[audience], s, it, schema.Audience(audience), a.tick, snapshot)
			}
			for _, p := range a.peers {
				coded := &a.coded[schema.Owner]
				if p.id == 0 || it.to != 0 && it.to != p.id {
					continue
				}
				if it.from != p.id && it.to != p.id {
					coded = &a.coded[schema.Everyone]
					if s.reaches != nil && !s.reaches(p.id, it) {
						continue
					}
				}
				p.events.add(coded, snapshot)
				if a.eventBits != nil {
					a.eventBits[s.number] += int64(coded.Len())
				}
			}
		}
	}
}

func hasTwoForms(s *stream) bool { return s.Forms[schema.Everyone] != s.Forms[schema.Owner] }

// codeEvent codes the event whose row is in its world's scratch.
func codeEvent(w *bitpack.Writer, s *stream, it *streamItem, audience schema.Audience, tick, snapshot Tick) {
	w.Reset()
	w.Bool(true)
	w.Uvarint(uint64(snapshot-tick), 0)
	w.Uvarint(uint64(s.number), 1)
	w.Bool(it.predicted)
	if it.predicted {
		replica.WritePlayer(w, uint32(it.from))
		w.Uvarint(uint64(it.ordinal), 0)
	}
	if hasTwoForms(s) {
		w.Bool(audience == schema.Owner)
	}
	writeRow(w, s.Forms[audience], tick, s.world.values)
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
