package transport

import "time"

const (
	minWindow     = 4 * MaxPacket
	initialWindow = 16 * MaxPacket
	maxWindow     = 768 * segmentSize // within what one acknowledgement can cover

	// A flush sends reliable data worth at most burstTime at the paced rate, and at most maxBurst, which a default
	// socket buffer holds.
	burstTime = 50 * time.Millisecond
	maxBurst  = 64 * MaxPacket

	// targetQueue is the delay that this connection may add to the path.
	targetQueue = 25 * time.Millisecond
	// maxFutileCuts is how many cuts in a row may fail to shorten the round trip before the path is taken to be longer.
	maxFutileCuts = 3
	// Radio links lose packets at any rate of sending. So the window is cut only when more than one packet in lossShare
	// is lost, and the budget at one in heavyLossShare, judged over lossSample packets.
	lossShare      = 8
	heavyLossShare = 3
	lossSample     = 48
)

// congestion decides how much reliable data to send. Once a round trip it looks at the delay and the loss, and moves
// its window.
type congestion struct {
	window   int
	inFlight int // reliable bytes that are neither acknowledged nor given up
	credit   int // bytes that the pacer allows
	paidAt   time.Duration

	roundEnd   uint64 // the round is over when this packet is acknowledged
	limited    bool   // reliable data had to wait in this round
	starting   bool   // no congestion has been seen yet
	recovering bool   // this round's packets were sent before the last cut

	settled, lost int
	futileCuts    int
	cutAt         time.Duration // the round trip at the last cut
}

func newCongestion() congestion {
	return congestion{window: initialWindow, credit: initialWindow, starting: true}
}

// pace adds the credit that has been earned since the last flush.
func (c *congestion) pace(now, rtt time.Duration) {
	earned := func(d time.Duration) int {
		return int(min(int64(c.window)*int64(d)*5/4/int64(max(rtt, time.Millisecond)), maxBurst))
	}
	c.credit = min(c.credit+earned(min(max(now-c.paidAt, 0), time.Second)), max(earned(burstTime), minWindow))
	c.paidAt = now
}

func (c *congestion) open() bool { return c.inFlight < c.window && c.credit > 0 }

func (c *congestion) sent(reliable int) {
	c.inFlight += reliable
	c.credit -= reliable
}

// blocked notes that reliable data was left waiting. A window that is mostly unused has not earned growth.
func (c *congestion) blocked() { c.limited = c.limited || 2*c.inFlight >= c.window }

func (c *congestion) arrived() { c.settled++ }

func (c *congestion) dropped() {
	c.settled++
	c.lost++
}

func (c *congestion) lossKnown() bool {
	return c.settled >= lossSample || c.lost*heavyLossShare >= lossSample
}

// heavyLoss reports whether the path is dropping so much that even unreliable messages should yield.
func (c *congestion) heavyLoss() bool { return c.lossKnown() && c.lost*heavyLossShare > c.settled }

// review runs after each acknowledgement, given the largest packet acknowledged and the next to be sent.
func (c *congestion) review(acked, next uint64, rtt *roundTrip) {
	if acked < c.roundEnd && (!c.starting || rtt.queueing() <= targetQueue) {
		return
	}
	switch {
	case c.recovering:
		c.recovering = false
		c.settled, c.lost = 0, 0
	case rtt.queueing() > targetQueue:
		c.drain(rtt)
	case c.lossKnown() && c.lost*lossShare > c.settled:
		c.cutWindow(c.window * 7 / 10)
	default:
		c.grow(rtt.queueing())
	}
	if c.lossKnown() {
		c.settled, c.lost = 0, 0
	}
	c.roundEnd, c.limited = next, false
}

// drain shrinks the window to what the path holds without a queue.
func (c *congestion) drain(rtt *roundTrip) {
	standing := rtt.standing()
	if c.limited && (standing-c.cutAt).Abs() < targetQueue/2 {
		c.futileCuts++
	} else {
		c.futileCuts = 0
	}
	c.cutAt = standing
	c.cutWindow(max(c.window/2, int(int64(c.window)*int64(standing-rtt.queueing())/int64(standing))))
	if c.futileCuts >= maxFutileCuts {
		rtt.resetFloor()
	}
}

func (c *congestion) cutWindow(to int) {
	c.window = max(to, minWindow)
	c.starting, c.recovering = false, true
}

func (c *congestion) grow(queueing time.Duration) {
	c.futileCuts, c.cutAt = 0, 0
	if queueing > targetQueue/2 {
		return
	}
	switch {
	case c.limited && c.starting:
		c.window = min(c.window+c.window/2, maxWindow)
	case c.limited:
		c.window = min(c.window+max(c.window/16, MaxPacket), maxWindow)
	}
}
