package riposte

import (
	"errors"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/engine/events"
)

func (c *Client[W, I]) hearEvents(r *bitpack.Reader) error {
	switch {
	case c.session == nil:
		return errNoSession
	case c.blind:
		c.events.Skip()
	default:
		c.events.Read(r)
	}
	return r.Err()
}

// ErrUndrawnEvents is reported once by a client that has drawn no frames for so long, as in a hidden tab, that it has
// dropped events. It is no mistake in the rules.
var ErrUndrawnEvents = errors.New("the oldest events were dropped, since over 32,768 had waited for a frame")

// backEvents makes the events due that can be, whether or not frames are being drawn.
func (s *session[W, I]) backEvents() {
	s.sendEventReceipt(s.events.Back())
	if m := s.viewed.mistakes; s.events.Overflowed && m.isNew("events", "dropped") {
		m.report(ErrUndrawnEvents)
	}
}

// sendEventReceipt tells the authority how many batches of events it need not keep.
func (s *session[W, I]) sendEventReceipt(batches uint64) {
	if batches == s.receipts || s.link.Conn() == nil {
		return
	}
	w := &s.writer
	w.Reset()
	w.Bits(kindEvents, 8)
	w.Uvarint(batches, orderReceipt)
	if s.link.Conn().Send(controlChannel, w.Bytes()) == nil { // or else the next will do for both
		s.receipts = batches
	}
}

// predictEvents passes on what a predicted tick emitted, and fires in the view those that are new to it.
func (p *predictor[W, I]) predictEvents(tick int64, replayed bool) {
	w := &p.world.world
	for _, s := range w.events {
		for _, it := range s.items {
			if it.to != 0 && it.to != p.me {
				continue
			}
			e := events.Event{
				Type: s.number, Order: events.OrderOf(tick, false), From: uint32(it.from), Predicted: true,
				Ordinal: it.ordinal, Values: w.values[:len(s.Columns)],
			}
			w.mistakes.check(s.Plan, s.Pack(e.Values, it.data))
			if p.queue.Predict(&e, replayed) {
				p.shown.fire(&e, events.Fired)
			}
		}
	}
}

// fire puts an event in a view's world.
func (w *world) fire(e *events.Event, outcome events.Outcome) {
	s := w.events[e.Type]
	it := s.add(PlayerID(e.From))
	it.outcome = outcome
	s.Unpack(it.data, e.Values)
}
