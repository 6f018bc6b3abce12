package transport

import "time"

const (
	// replayWindow is how far a packet may be overtaken and still count.
	replayWindow = 1024
	// Every second packet with a segment is acknowledged at once, and a single one after this wait.
	segmentAckDelay = 25 * time.Millisecond
	// The next few acknowledgements cover it too, in case that one is lost.
	ackRepeats = 4
	// Unreliable messages wait for a packet that is going anyway, up to this long or this many packets.
	lazyAckDelay   = 120 * time.Millisecond
	lazyAckPackets = 64
)

// arrivals remembers which packets have come, to reject replays and to write acknowledgements.
// Packet 0 stands for the handshake.
type arrivals struct {
	largest   uint64
	largestAt time.Duration
	newest    uint64 // like largest, but it counts a packet that was turned away unacknowledged
	recent    uint16 // the ack bits, kept ready

	owed     bool
	ackBy    time.Duration
	waiting  uint64 // a packet with a segment that has not been acknowledged, or 0
	reported uint64 // the largest at the last flush
	// reach[i] is the oldest packet that the i-th flush from now must report on, or 0.
	reach [ackRepeats]uint64

	seen [replayWindow / 64]uint64
}

// expand returns the full number of a packet, and false if it is a replay or too old to tell.
func (r *arrivals) expand(low uint16) (uint64, bool) {
	number := int64(r.largest) + int64(int16(low-uint16(r.largest)))
	n := uint64(number)
	return n, number > 0 && (n > r.largest || r.largest-n < replayWindow && !r.has(n))
}

func (r *arrivals) has(n uint64) bool { return r.seen[n%replayWindow/64]>>(n%64)&1 != 0 }

// add records an authentic packet.
func (r *arrivals) add(n uint64, at time.Duration) {
	if n > r.largest {
		step := n - r.largest
		for i := range min(step-1, replayWindow) {
			gap := n - 1 - i
			r.seen[gap%replayWindow/64] &^= 1 << (gap % 64)
		}
		r.recent = (r.recent<<1 | 1) << (step - 1)
		r.cover(0, r.largest+1)
		r.largest, r.largestAt = n, at
	} else {
		r.recent |= 1 << (r.largest - n - 1)
		r.cover(0, n)
	}
	r.seen[n%replayWindow/64] |= 1 << (n % 64)
}

func (r *arrivals) cover(flush int, n uint64) {
	if r.reach[flush] == 0 || n < r.reach[flush] {
		r.reach[flush] = n
	}
}

// owe asks for an acknowledgement to be sent by a deadline.
func (r *arrivals) owe(by time.Duration) {
	if !r.owed || by < r.ackBy {
		r.owed, r.ackBy = true, by
	}
}

// oweForSegment asks for packet n to be acknowledged soon, and repeatedly.
func (r *arrivals) oweForSegment(n uint64, now time.Duration) {
	r.owe(now + segmentAckDelay)
	if r.waiting != 0 && r.waiting != n {
		r.owe(0)
	}
	r.waiting = n
	for flush := range r.reach {
		r.cover(flush, n)
	}
}

func (r *arrivals) ackDue(now time.Duration) bool {
	return r.owed && (now >= r.ackBy || r.largest-r.reported >= lazyAckPackets)
}

// report returns the acknowledgement for the packets of one flush, with its older bits in buf.
func (r *arrivals) report(now time.Duration, buf []byte) ack {
	a := ack{largest: uint16(r.largest), delay: makeAckDelay(now - r.largestAt), recent: r.recent}
	if oldest := r.reach[0]; oldest != 0 && r.largest-oldest > recentBits {
		bits := min(r.largest-oldest, replayWindow-8) - recentBits
		a.older = buf[:(bits+7)/8]
		clear(a.older)
		for i := range min(8*uint64(len(a.older)), r.largest-recentBits) {
			if r.has(r.largest - recentBits - 1 - i) {
				a.older[i/8] |= 1 << (i % 8)
			}
		}
	}
	copy(r.reach[:], r.reach[1:])
	r.reach[ackRepeats-1] = 0
	r.owed, r.waiting, r.reported = false, 0, r.largest
	return a
}
