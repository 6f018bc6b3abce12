package netsim

import "time"

// A bottleneck passes packets in turn, at a rate or in the slots of a capacity trace. It holds no packets: it works out
// when each will have left. The zero value is an idle one.
type bottleneck struct {
	freeAt time.Time // when the last packet will have left
	used   int64     // bytes of the trace that are spent or have gone by
}

// book returns the bottleneck with one more packet in it, which leaves at freeAt, and how long that packet waits for
// its turn. The trace, if any, began at traceStart.
func (b bottleneck) book(d *Direction, traceStart, at time.Time, bits int64) (bottleneck, time.Duration) {
	switch {
	case d.trace.limitsCapacity():
		// Packets share a slot or span several, but a slot that finds the queue empty is wasted.
		first := max(b.used, d.trace.firstSlot(at.Sub(traceStart))*slotBytes)
		b.used = first + (bits+7)/8
		b.freeAt = traceStart.Add(d.trace.slotTime((b.used - 1) / slotBytes))
		return b, traceStart.Add(d.trace.slotTime(first / slotBytes)).Sub(at)
	case d.Rate > 0:
		turn := later(at, b.freeAt)
		b.freeAt = turn.Add(time.Duration(bits * int64(time.Second) / d.Rate))
		return b, turn.Sub(at)
	}
	return bottleneck{freeAt: at}, 0
}

// unsentBits returns what is left of a packet that will have left a bottleneck after the given time.
func unsentBits(d *Direction, bits int64, after time.Duration) int64 {
	if d.Rate <= 0 || d.trace.limitsCapacity() {
		return bits
	}
	return max(int64(min(after.Seconds()*float64(d.Rate), float64(bits))), 1)
}

func wireBits(data []byte) int64 { return 8 * int64(len(data)+headerBytes) }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
