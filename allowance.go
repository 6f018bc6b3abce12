package riposte

import "time"

// An allowance is a token bucket, which starts full.
type allowance struct {
	spent float64
	at    time.Time
}

// take reports whether there is enough for a cost, at a rate a second and with a burst, and spends it if so.
func (a *allowance) take(now time.Time, cost, rate, burst float64) bool {
	if now.After(a.at) {
		a.spent, a.at = max(a.spent-float64(now.Sub(a.at).Seconds()*rate), 0), now
	}
	if a.spent+cost > burst {
		return false
	}
	a.spent += cost
	return true
}
