package transport

import (
	"slices"
	"time"
)

// On a path that loses packets, a small segment rides twice more without waiting to be missed: in the next flush that
// sends a message, and in the third. Two that ride together share one parity frame, so in a steady flow packet n holds
// segment n and the sum of segments n-1 and n-3. That mends any two losses in a row, for the price of one copy.
const (
	minRepeatLoss = 0.001 // below this loss, nothing rides again
	maxParityLoss = 0.2   // above this, a sum too often lacks both its terms, and whole copies go instead

	// A flush spends on repeats at most this many bytes, and at most this fraction of a second of the budget.
	maxRepeatBytes = 400
	repeatShare    = 64
	maxRiders      = 24
)

// rideAfter says when each ride is due: after so many flushes with messages or, if those do not come, after a time.
var rideAfter = [...]struct {
	flushes uint8
	wait    time.Duration
}{{1, 25 * time.Millisecond}, {3, 65 * time.Millisecond}}

// A rider is a small segment that has rides left.
type rider struct {
	ref     segmentRef
	sentAt  time.Duration
	flushes uint8 // with messages, since it was sent
	rides   uint8
	due     bool
}

// board notes a segment that has been sent for the first time.
func (c *Conn) board(ref segmentRef, size int, now time.Duration) {
	if size <= maxSmall && c.history.loss >= minRepeatLoss && len(c.riders) < maxRiders {
		c.riders = append(c.riders, rider{ref: ref, sentAt: now})
	}
}

// callRiders marks the riders that are due in this flush, and reports whether there are any.
func (c *Conn) callRiders(now time.Duration, messages bool) (due bool) {
	c.riders = slices.DeleteFunc(c.riders, func(r rider) bool {
		return int(r.rides) == len(rideAfter) || c.sender.unacked(r.ref) == nil
	})
	for i := range c.riders {
		r := &c.riders[i]
		if messages {
			r.flushes++
		}
		after := rideAfter[r.rides]
		r.due = r.due || r.flushes >= after.flushes || now-r.sentAt >= after.wait
		due = due || r.due
	}
	return due
}

// addRepeats writes the riders that are due. Those that find no room miss their ride.
func (c *Conn) addRepeats(d *draft) {
	limit := len(d.buf) + min(c.budget.rate/repeatShare, maxRepeatBytes)
	// Riders are in the order in which they were sent, so the oldest is paired with the newest.
	for first, last := 0, len(c.riders)-1; ; first++ {
		for first <= last && !c.riders[first].due {
			first++
		}
		for first <= last && !c.riders[last].due {
			last--
		}
		if first > last {
			return
		}
		a := c.ride(first)
		// Two segments of one packet are lost together, so their sum would mend nothing.
		if c.riders[first].sentAt == c.riders[last].sentAt || c.history.loss > maxParityLoss {
			if size := labelSize + len(a.data); len(d.buf)+size <= limit && d.fits(size) {
				d.addSegment(a)
			}
			continue
		}
		b := c.ride(last)
		if size := parityHeader + max(len(a.data), len(b.data)); len(d.buf)+size <= limit && d.fits(size) {
			d.addParity(a, b)
		}
	}
}

func (c *Conn) ride(i int) piece {
	c.riders[i].due = false
	c.riders[i].rides++
	return c.sender.piece(c.riders[i].ref)
}
