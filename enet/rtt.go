package enet

import "time"

// roundTrip estimates the time to an acknowledgement, as TCP does (RFC 6298).
type roundTrip struct {
	mean, deviation time.Duration
}

func (r *roundTrip) add(sample time.Duration) {
	sample = max(sample, time.Millisecond)
	if r.mean == 0 {
		r.mean, r.deviation = sample, sample/2
		return
	}
	r.deviation += ((sample - r.mean).Abs() - r.deviation) / 4
	r.mean += (sample - r.mean) / 8
}

// retransmitTimeout is how long to wait after a command's latest try. It doubles, but only up to a second or its
// first value, so that a timeout always spans many tries.
func (r *roundTrip) retransmitTimeout(tries int) time.Duration {
	first := 300 * time.Millisecond
	if r.mean > 0 {
		first = r.mean + max(4*r.deviation, 30*time.Millisecond)
	}
	return min(first<<min(tries-1, 5), max(first, time.Second))
}
