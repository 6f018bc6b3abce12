package input

import (
	"math"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/codec/replica"
)

// ahead is how many ticks early an input may be. Earlier ones are dropped, as are late ones.
const ahead = 64

// Inbox is the authority's end. However much a player sends, each tick takes one input.
type Inbox struct {
	rules   Rules
	waiting []Input // by tick
	current Input
	missing int64  // ticks since the last real input
	missed  uint64 // and all such, since the first
	begun   bool
	parsed  Input

	newest    int64
	sampled   bool
	sample    int64   // a tick
	earliness float64 // and how early its input was
}

// NewInbox returns an inbox whose next tick is the one after that given.
func NewInbox(rules Rules, tick int64) *Inbox {
	ring := rules.ring(ahead + 2)
	b := &Inbox{rules: rules, waiting: ring[:ahead], current: ring[ahead], parsed: ring[ahead+1], newest: tick}
	b.current.Tick = tick
	return b
}

// Assume makes a row stand in for the last input, until the player's own arrive.
func (b *Inbox) Assume(row []int64) { copy(b.current.Row, row) }

// Read takes in a packet's inputs, which arrived at a moment on the authority's clock.
func (b *Inbox) Read(r *bitpack.Reader, arrival float64) {
	count := r.Count(1, maxBatch)
	if count == 0 {
		return
	}
	first := replica.Widen(int64(r.Bits(16)), b.current.Tick)
	if last := first + int64(count) - 1; b.current.Tick < first && last < b.newest-b.rules.Hold/2 {
		b.newest = first - 1 // the player has turned their clock back
	}
	in, extrapolated := &b.parsed, r.Bool()
	origin := b.rules.origin(first, extrapolated)
	in.set(&origin)
	for range count {
		b.rules.read(r, in, extrapolated)
		if r.Err() != nil {
			return
		}
		wait := in.Tick - b.current.Tick
		if 0 < wait && wait <= ahead {
			b.waiting[in.Tick&(ahead-1)].set(in)
		}
		// A player whose clock is far off needs to hear so, and must not be told that these inputs were kept.
		if early := float64(in.Tick) - arrival; in.Tick > b.newest && (!b.sampled || early < b.earliness) {
			b.sampled, b.sample, b.earliness = true, in.Tick, early
		}
		if wait <= ahead {
			b.newest = max(b.newest, in.Tick)
		}
	}
}

// Next returns the next tick's input, which is valid until the next call, and whether the player sent it.
func (b *Inbox) Next() (in *Input, sent bool) {
	tick := b.current.Tick + 1
	if slot := &b.waiting[tick&(ahead-1)]; slot.Tick == tick {
		b.current.set(slot)
		b.missing, b.begun = 0, true
		return &b.current, true
	}
	b.current.Tick = tick
	b.missing++
	if b.begun {
		b.missed++
	}
	b.rules.fill(&b.current, b.missing)
	return &b.current, false
}

// Waiting returns how many ticks past the last one inputs have come for.
func (b *Inbox) Waiting() int { return int(max(b.newest-b.current.Tick, 0)) }

// Missed counts the ticks that had no input, since the first that had one.
func (b *Inbox) Missed() uint64 { return b.missed }

// WriteReport writes a snapshot's trailer.
func (b *Inbox) WriteReport(w *bitpack.Writer, tick int64) {
	w.Varint(b.newest-tick, 3)
	w.Bool(b.sampled)
	if b.sampled {
		w.Varint(b.newest-b.sample, 2)
		w.Varint(int64(math.Floor(b.earliness*4)), 4)
	}
	b.sampled = false
}
