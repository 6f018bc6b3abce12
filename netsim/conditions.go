// Package netsim simulates a bad network: latency, jitter, loss in bursts, duplication, reordering, a bottleneck with
// a queue, a path MTU and outages, or the replay of a recorded link. All chance is drawn from a seed.
//
//	c, err := netsim.Parse("rtt=150ms,jitter=20ms,loss=5%")
//	link = netsim.Client(link, c, seed, time.Now)
//
// [Client] and [Server] wrap a live link. In virtual time, use a [Path] directly: it has no clock of its own, and gives
// the same arrivals for the same seed and the same packets.
package netsim

import "time"

const (
	// maxDelay is the longest delay, the most jitter, and the longest wait in a queue, in one direction.
	maxDelay = time.Minute
	// maxPacket is the most bytes in a packet: what UDP carries over IPv4.
	maxPacket = 65535 - headerBytes

	headerBytes      = 28 // IPv4 and UDP
	minRate, maxRate = 1e3, 100e9
	defaultQueue     = 250 * time.Millisecond
	maxBurst         = 10_000
)

// Conditions describes one player's link. The zero value is a perfect link.
type Conditions struct {
	// Up is from the client to the server, and Down is the way back.
	Up, Down Direction
}

// Direction describes one way of a link. A value out of range acts as the nearest one in range.
//
// A packet meets the MTU, the outage and the loss as it is sent, then waits its turn at the bottleneck, and then
// serves its delay.
type Direction struct {
	// Delay is the mean time that a packet takes: half the round trip of an even link.
	Delay time.Duration
	// Jitter moves each packet's delay by up to this much either way, uniformly, but never below zero. Packets that
	// are sent close together can therefore pass each other.
	Jitter time.Duration
	// Loss is the share of packets, from 0 to 1, that never arrive.
	Loss float64
	// Burst gathers that loss into runs of this many packets on average. Up to 1, each packet is lost on its own.
	Burst float64
	// Duplicate is the share of arriving packets that arrive twice, each copy with a delay of its own.
	Duplicate float64
	// Reorder is the share of packets that are held for a further 20 to 60 ms, while later ones pass them.
	Reorder float64
	// Rate is the bottleneck's bits a second, from 1,000 up, counting 28 bytes of IP and UDP headers a packet. Zero
	// is no bottleneck. A capacity trace takes its place.
	Rate int64
	// Queue is the longest that a packet waits for its turn at the bottleneck; one that would wait longer is dropped.
	// The default is 250 ms with a Rate, and a minute with a capacity trace.
	Queue time.Duration
	// MTU drops the packets that are larger, with their 28 bytes of headers. Zero lets through all that UDP carries.
	MTU int

	// These come from [Parse] and [Load].
	outage outage // when every packet is lost
	trace  *trace // replayed on top of the other fields, or nil
}

// An outage loses the packets that are sent during it. The zero value is none.
type outage struct {
	// Start counts from the path's first packet, or from the [Path.Set] that brought the outage.
	Start, Length time.Duration
	// Every is the time from one start to the next. Zero means that it happens once.
	Every time.Duration
}

func (o outage) covers(elapsed time.Duration) bool {
	if elapsed < o.Start {
		return false
	}
	if o.Every > 0 {
		return (elapsed-o.Start)%o.Every < o.Length
	}
	return elapsed-o.Start < o.Length
}

// clamped brings the fields that arithmetic depends on into range, and fills in the default queue.
func (d Direction) clamped() Direction {
	d.Delay, d.Jitter = min(max(d.Delay, 0), maxDelay), min(max(d.Jitter, 0), maxDelay)
	d.Burst = min(d.Burst, maxBurst)
	if d.Rate > 0 {
		d.Rate = min(max(d.Rate, minRate), maxRate)
	}
	if d.MTU <= 0 || d.MTU > maxPacket+headerBytes {
		d.MTU = maxPacket + headerBytes
	}
	switch {
	case d.Queue > maxDelay, d.Queue <= 0 && d.trace.limitsCapacity():
		d.Queue = maxDelay
	case d.Queue <= 0:
		d.Queue = defaultQueue
	}
	return d
}

// lossChance is a two-state Markov chain (Gilbert's model) whose long-run share of losses is Loss.
func (d *Direction) lossChance(lostLast bool) float64 {
	if !(d.Burst > 1 && d.Loss > 0 && d.Loss < 1) {
		return d.Loss
	}
	// Independent losses already run to 1/(1-Loss) packets, and a burst is never shorter than that.
	recovery := min(1/d.Burst, 1-d.Loss)
	if lostLast {
		return 1 - recovery
	}
	return recovery * d.Loss / (1 - d.Loss)
}
