package transport

import "time"

const (
	// floorMemory is how long the least round trip is remembered, at least; at most, it is twice as long.
	floorMemory = 30 * time.Second
	// jitterMemory is about how many samples the jitter averages over.
	jitterMemory = 32
)

// roundTrip estimates the time that a packet and its acknowledgement spend in the network.
type roundTrip struct {
	smooth  time.Duration
	jitter  time.Duration    // the mean change from one sample to the next, which a slowly growing queue hardly moves
	latest  [4]time.Duration // newest first
	samples int              // up to jitterMemory, so that the first few are not averaged with zeros

	floors     [2]time.Duration // the least sample of this period and of the last
	floorUntil time.Duration
}

func newRoundTrip(sample time.Duration) roundTrip {
	return roundTrip{
		smooth:     sample,
		latest:     [4]time.Duration{sample, sample, sample, sample},
		floors:     [2]time.Duration{sample, sample},
		floorUntil: floorMemory,
	}
}

func (r *roundTrip) add(sample, now time.Duration) {
	r.samples = min(r.samples+1, jitterMemory)
	r.smooth += (sample - r.smooth) / 8
	r.jitter += ((sample - r.latest[0]).Abs() - r.jitter) / time.Duration(r.samples)
	r.latest = [4]time.Duration{sample, r.latest[0], r.latest[1], r.latest[2]}
	if now >= r.floorUntil {
		r.floors, r.floorUntil = [2]time.Duration{sample, r.floors[0]}, now+floorMemory
	}
	r.floors[0] = min(r.floors[0], sample)
}

func (r *roundTrip) floor() time.Duration { return min(r.floors[0], r.floors[1]) }

// standing is the present round trip, without the spikes.
func (r *roundTrip) standing() time.Duration {
	return min(r.latest[0], r.latest[1], r.latest[2], r.latest[3])
}

// queueing is the delay above the floor that jitter does not explain. Jitter alone puts the mean round trip about
// twice its own size above the least.
func (r *roundTrip) queueing() time.Duration { return r.standing() - r.floor() - 2*r.jitter }

// surge is the like of queueing for the newest sample alone, with room for any ordinary spike. A queue that grows fast
// spaces the samples out, and waiting for several would let it grow for as long.
func (r *roundTrip) surge() time.Duration {
	return r.latest[0] - r.floor() - 4*r.jitter - 50*time.Millisecond
}

// resetFloor takes the present round trip for that of an empty path.
func (r *roundTrip) resetFloor() { r.floors = [2]time.Duration{r.standing(), r.standing()} }

// forgetFloor leaves the next sample to set the floor.
func (r *roundTrip) forgetFloor() { r.floors = [2]time.Duration{maxTimeout, maxTimeout} }

// reordering is how long a packet may be overtaken before it counts as lost.
func (r *roundTrip) reordering() time.Duration {
	return max(r.smooth/8, 3*r.jitter, 2*time.Millisecond)
}

// probeTimeout is how long to wait for an answer from a peer that flushes at least 20 times a second.
func (r *roundTrip) probeTimeout() time.Duration {
	return max(r.smooth, r.latest[0]) + r.reordering() + segmentAckDelay + 50*time.Millisecond
}
