package voice

import (
	"math"
	"time"
)

const (
	// The target is the third-slowest transit of the last 100 frames that came within the last 3 seconds.
	window, rank = 100, 3
	memory       = 3 * time.Second
	// Until there are enough of those to judge by, it is the slowest, and at least a guess above the fastest.
	enough, guess = 25, 30 * time.Millisecond

	// A stamp that goes back is from a new clock, such as a reloaded page's, if it follows a silence or goes back further
	// than a frame can be overtaken. One that leaps ahead is no different from a pause.
	silence, overtaken = time.Second, 10 * time.Second
)

// arrivals measures one speaker's transit: the time at which a frame comes less its stamp. That includes the unknown
// difference of two clocks, so only its changes mean anything. A frame that comes only as a copy counts as slow, which
// is how loss makes the buffer long enough to use the copies.
type arrivals struct {
	ring  [window]arrival
	count int
}

type arrival struct{ at, stamp time.Duration }

func (a arrival) transit() time.Duration { return a.at - a.stamp }

func (a *arrivals) recent() []arrival { return a.ring[:min(a.count, window)] }

// unwrap returns the whole stamp that is nearest to what the last transit predicts. If that is from a new clock, it
// forgets all frames so far and reports false.
func (a *arrivals) unwrap(now time.Duration, short uint16) (stamp time.Duration, sameClock bool) {
	var last arrival
	if a.count > 0 {
		last = a.ring[(a.count-1)%window]
	}
	steps := (now - last.transit()) / stampStep
	stamp = (steps + time.Duration(int16(short-uint16(steps)))) * stampStep
	if stamp < last.stamp-overtaken || stamp <= last.stamp && now-last.at > silence {
		a.count = 0
	}
	return stamp, a.count > 0
}

// add notes a frame, and reports whether it is new.
func (a *arrivals) add(now, stamp time.Duration) bool {
	for _, seen := range a.recent() {
		if seen.stamp == stamp {
			return false
		}
	}
	a.ring[a.count%window] = arrival{now, stamp}
	a.count++
	return true
}

// target returns what to add to a stamp for a time by which the frame has nearly always come. No sample depends on the
// delay in force, so a burst leaves nothing behind once it is out of the window.
func (a *arrivals) target(now time.Duration) time.Duration {
	slowest := [rank]time.Duration{math.MinInt64, math.MinInt64, math.MinInt64}
	fastest, n := time.Duration(math.MaxInt64), 0
	for _, seen := range a.recent() {
		if now-seen.at > memory {
			continue
		}
		transit := seen.transit()
		fastest, n = min(fastest, transit), n+1
		for i := range slowest {
			slowest[i], transit = max(slowest[i], transit), min(slowest[i], transit)
		}
	}
	if n < enough {
		return max(slowest[0], fastest+guess)
	}
	return slowest[rank-1]
}
