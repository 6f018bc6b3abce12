package transport

import "time"

const (
	// The limits of the rate behind Conn.Budget, in bytes a second with all headers.
	minRate = 2 << 10
	maxRate = 2 << 20

	ipAndUDP       = 28
	packetOverhead = ipAndUDP + minData + 1

	// The rate moves at most this often, so that it has a few packets to judge by.
	reviewInterval = 100 * time.Millisecond
	// A queue is drained in about this time.
	drainTime = 400 * time.Millisecond
	// The most of a slow path's delay that is put down to the time that a packet takes to pass through it.
	maxTransit = 15 * time.Millisecond
	// After this many reviews in which sending less made no difference, it is taken to be longer.
	futileReviews = 8
)

// budget is the rate that is advised for unreliable messages, which the application chooses and the connection never
// holds back. While a queue stands, what gets through is all that the path can take, however little the application
// meant to send. So the rate is set from that, and not stepped down toward it while the queue grows.
type budget struct {
	rate     int
	capacity int // what got through while a queue last stood
	draining bool
	// backedUp is set while packets are overdue. It says that the path has narrowed a round trip before their delay can.
	backedUp bool
	before   int // the rate before that queue

	delivery       int // the rate that got through before the last review
	reviewedAt     time.Duration
	bytes, packets int  // delivered since
	lossy          bool // heavy loss was seen since
	futile         int
	standing       time.Duration // the round trip at the last review
}

// Budget returns how many bytes of unreliable messages are worth sending in one flush, if the next is an interval of up
// to a minute away. It is at most 2 MiB a second, and falls when the path queues or drops much, to nothing if packet
// headers alone fill the path. Send does not enforce it.
func (c *Conn) Budget(interval time.Duration) int {
	rate := c.budget.rate
	if c.budget.backedUp {
		rate = min(rate, max(c.budget.delivery/4, minRate))
	}
	bytes := int(int64(rate) * int64(min(max(interval, 0), time.Minute)) / int64(time.Second))
	return max(bytes-(bytes/MaxPacket+1)*packetOverhead, 0)
}

func (b *budget) arrived(size int) {
	b.bytes += size + ipAndUDP
	b.packets++
}

// review runs after each acknowledgement.
func (b *budget) review(now time.Duration, rtt *roundTrip) {
	elapsed := now - b.reviewedAt
	if elapsed < reviewInterval || b.packets == 0 {
		return
	}
	delivery := int(min(int64(b.bytes)*int64(time.Second)/int64(elapsed), maxRate))
	target := targetQueue + min(elapsed/time.Duration(b.packets), maxTransit)
	switch queue := max(rtt.queueing(), rtt.surge()); {
	case queue > target:
		b.drain(delivery, queue, rtt)
	case b.lossy:
		b.rate, b.capacity = max(min(b.rate, delivery*3/4), minRate), delivery
	case b.draining:
		b.rate, b.draining = max(b.rate, b.capacity*13/16), false
	default:
		b.grow(rtt.smooth)
	}
	b.delivery = delivery
	b.reviewedAt, b.bytes, b.packets, b.lossy, b.standing = now, 0, 0, false, rtt.standing()
}

func (b *budget) drain(delivery int, queue time.Duration, rtt *roundTrip) {
	if !b.draining {
		b.before, b.capacity, b.futile, b.draining = b.rate, delivery, 0, true
	}
	b.capacity = (b.capacity + delivery) / 2
	b.rate = max(int(int64(delivery)*int64(max(drainTime-queue, drainTime/4))/int64(drainTime)), minRate)
	b.futile++
	if (rtt.standing() - b.standing).Abs() > targetQueue/2 {
		b.futile = 0
	}
	if b.futile >= futileReviews {
		rtt.resetFloor()
		b.rate, b.capacity, b.draining = b.before, 0, false
	}
}

// grow adds a share of the rate for each round trip, since that is how long a step takes to show. It is a small
// one until the rate is well past the last capacity with no queue, which proves that the path has widened.
func (b *budget) grow(rtt time.Duration) {
	share := 64
	if b.rate > b.capacity*11/8 {
		share = 6
	}
	step := int64(b.rate/share) * int64(reviewInterval) / int64(max(rtt, reviewInterval))
	b.rate = min(b.rate+max(int(step), 1), maxRate)
}
