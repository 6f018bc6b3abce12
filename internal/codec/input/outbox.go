package input

import (
	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/codec/entropy"
	"github.com/riposte-net/riposte/internal/codec/replica"
)

// Memory is how many ticks of input an Outbox keeps for replay.
const Memory = 512

// Outbox is the player's end. It turns frames into ticks, and keeps the inputs for sending and for replay.
type Outbox struct {
	rules Rules
	batch int64 // the most inputs that surely fit in a packet
	ring  []Input
	made  [Memory]float64 // when, on the client's clock, each was due; 0 for a filled gap

	tick    int64 // the newest input
	missing int64
	from    int64 // the oldest worth sending
	sent    int64

	pending Input // for the next tick
	latched []int64
}

// NewOutbox returns an outbox whose next tick is the one after that given.
func NewOutbox(rules Rules, tick int64) *Outbox {
	const perInput = 180 // bits besides the row, at worst
	ring := rules.ring(Memory + 2)
	o := &Outbox{rules: rules, ring: ring[:Memory], pending: ring[Memory], latched: ring[Memory+1].Row}
	o.batch = int64(min(max(replica.MaxRowBits/(entropy.PlainBound(rules.Form)+perInput), 1), maxBatch))
	o.Restart(tick)
	return o
}

// Restart forgets the inputs, and carries on after a later tick.
func (o *Outbox) Restart(tick int64) {
	o.tick, o.from, o.sent = tick, tick+1, tick
	o.At(tick).set(&Input{Tick: tick, Row: o.rules.Form.Rest})
	copy(o.latched, o.rules.Form.Rest)
}

// Rewind takes back the inputs after a tick.
func (o *Outbox) Rewind(tick int64) {
	o.tick, o.from, o.sent = tick, min(o.from, tick+1), min(o.sent, tick)
}

// Tick returns the newest input's.
func (o *Outbox) Tick() int64 { return o.tick }

// At returns the input of one of the last Memory ticks.
func (o *Outbox) At(tick int64) *Input { return &o.ring[tick%Memory] }

// Sample takes in one frame's controls. A press, or a button that went down, is kept until a tick has had it.
func (o *Outbox) Sample(row []int64, lag, ahead, seen int64) {
	last := o.At(o.tick).Row
	for i, v := range row {
		c, rest := &o.rules.Form.Columns[i], o.rules.Form.Rest[i]
		if v != rest && (c.Pressed || c.Width() == 1 && last[i] == rest) {
			o.latched[i] = v
		}
		o.pending.Row[i] = v
		if o.latched[i] != rest {
			o.pending.Row[i] = o.latched[i]
		}
	}
	o.pending.Lag, o.pending.Ahead, o.pending.Seen = lag, ahead, seen
}

// Pending returns the input that the next tick would get now.
func (o *Outbox) Pending() *Input {
	o.pending.Tick = o.tick + 1
	return &o.pending
}

// Commit makes the pending input the next tick's, which was due at a time on the client's clock.
func (o *Outbox) Commit(due float64) *Input {
	in := o.At(o.tick + 1)
	in.set(o.Pending())
	o.tick, o.missing, o.made[in.Tick%Memory] = in.Tick, 0, due
	copy(o.latched, o.rules.Form.Rest)
	o.rules.fill(&o.pending, 0)
	return in
}

// Skip fills the next tick as the authority will, since its input is never sent.
func (o *Outbox) Skip() *Input {
	in := o.At(o.tick + 1)
	in.set(o.At(o.tick))
	o.tick++
	o.missing++
	in.Tick, o.made[o.tick%Memory], o.from, o.sent = o.tick, 0, o.tick+1, o.tick
	o.rules.fill(in, o.missing)
	return in
}

// Unsent returns how many inputs have yet to go out.
func (o *Outbox) Unsent() int64 { return o.tick - o.sent }

// Write writes the new inputs, after up to repeat that went out before.
func (o *Outbox) Write(w *bitpack.Writer, repeat int64) {
	first := min(max(o.from, o.sent+1-repeat, o.tick+1-o.batch), o.tick+1)
	o.sent = o.tick
	w.Uvarint(uint64(o.tick+1-first), 1)
	if first > o.tick {
		return
	}
	w.Bits(uint64(first), 16)
	extrapolated := false
	for tick := first; tick <= o.tick; tick++ {
		extrapolated = extrapolated || o.At(tick).Ahead != 0
	}
	w.Bool(extrapolated)
	origin := o.rules.origin(first, extrapolated)
	before := &origin
	for tick := first; tick <= o.tick; tick++ {
		o.rules.write(w, o.At(tick), before, extrapolated)
		before = o.At(tick)
	}
}

// ReadReport takes in the trailer of the snapshot at a tick. If that has a sample, it returns how far ahead of the
// client's clock the sampled input would have had to be to arrive just in time.
func (o *Outbox) ReadReport(r *bitpack.Reader, tick int64) (lead float64, ok bool) {
	newest := tick + r.Varint(3)
	if newest <= o.tick {
		o.from = max(o.from, newest+1)
	}
	if !r.Bool() {
		return 0, false
	}
	sample := newest - r.Varint(2)
	arrival := float64(sample) - float64(r.Varint(4))/4
	if r.Err() != nil || sample <= 0 || o.At(sample).Tick != sample || o.made[sample%Memory] == 0 {
		return 0, false
	}
	return arrival - o.made[sample%Memory], true
}
