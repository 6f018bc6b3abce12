package transport

import (
	"slices"
	"time"
)

// On a path that loses packets, a small segment is sent twice more without waiting for its loss: in the next flush that
// sends a message, and in the third. Two that are repeated together share one parity frame, so in a steady flow
// packet n holds segment n and the sum of segments n-1 and n-3. That mends any two losses in a row, for the price of
// one copy.
const (
	minRepeatLoss = 0.001 // below this loss, nothing is repeated
	maxParityLoss = 0.2   // above this, a sum too often lacks both its terms, and whole copies go instead

	// A flush spends on repeats at most this many bytes, and at most this fraction of a second of the budget.
	maxRepeatBytes = 400
	repeatShare    = 64
	maxRedundant   = 24
)

// repeatAfter says when each repeat is due: after so many flushes with messages or, if those do not come, after a time.
var repeatAfter = [...]struct {
	flushes uint8
	wait    time.Duration
}{{1, 25 * time.Millisecond}, {3, 65 * time.Millisecond}}

// redundancy holds the small segments that are to be repeated, and those that a parity frame may refer to.
type redundancy struct {
	sent     []redundantSegment
	received *smallSegments
}

// A redundantSegment is a small segment that has repeats left.
type redundantSegment struct {
	ref     segmentRef
	sentAt  time.Duration
	flushes uint8 // with messages, since it was sent
	repeats uint8
	due     bool
}

// scheduleRepeats notes a segment that has been sent for the first time.
func (c *Conn) scheduleRepeats(ref segmentRef, size int, now time.Duration) {
	if size <= maxSmall && c.history.loss >= minRepeatLoss && len(c.redundancy.sent) < maxRedundant {
		c.redundancy.sent = append(c.redundancy.sent, redundantSegment{ref: ref, sentAt: now})
	}
}

// markDueRepeats marks the segments that are due in this flush, and reports whether there are any.
func (c *Conn) markDueRepeats(now time.Duration, messages bool) (due bool) {
	c.redundancy.sent = slices.DeleteFunc(c.redundancy.sent, func(r redundantSegment) bool {
		return int(r.repeats) == len(repeatAfter) || c.sender.unacked(r.ref) == nil
	})
	for i := range c.redundancy.sent {
		r := &c.redundancy.sent[i]
		if messages {
			r.flushes++
		}
		after := repeatAfter[r.repeats]
		r.due = r.due || r.flushes >= after.flushes || now-r.sentAt >= after.wait
		due = due || r.due
	}
	return due
}

// addRepeats writes the segments that are due. One that finds no room loses that repeat.
func (c *Conn) addRepeats(d *packetBuilder) {
	limit := len(d.buf) + min(c.budget.rate/repeatShare, maxRepeatBytes)
	sent := c.redundancy.sent // oldest first, so the oldest is paired with the newest
	for first, last := 0, len(sent)-1; ; first++ {
		for first <= last && !sent[first].due {
			first++
		}
		for first <= last && !sent[last].due {
			last--
		}
		if first > last {
			return
		}
		a := c.takeRepeat(first)
		// Two segments of one packet are lost together, so their sum would mend nothing.
		if sent[first].sentAt == sent[last].sentAt || c.history.loss > maxParityLoss {
			if size := labelSize + len(a.data); len(d.buf)+size <= limit && d.fits(size) {
				d.addSegment(a)
			}
			continue
		}
		b := c.takeRepeat(last)
		if size := parityHeader + max(len(a.data), len(b.data)); len(d.buf)+size <= limit && d.fits(size) {
			d.addParity(a, b)
		}
	}
}

func (c *Conn) takeRepeat(i int) piece {
	c.redundancy.sent[i].due = false
	c.redundancy.sent[i].repeats++
	return c.sender.piece(c.redundancy.sent[i].ref)
}
