package vr

import (
	"time"

	"github.com/riposte-net/riposte/geom"
)

// clock ties a tracker's clock to the authority's, since a speed is only as true as the time that it is measured in.
// An honest tracker's times pass unchanged. Its fields are exported to be saved.
type clock struct {
	Shift time.Duration // from the tracker's time to the track's
	Base  time.Duration // from the track's time to the usual arrival
	Heard time.Duration // the last arrival, or the placement
}

const (
	maxEarly = 100 * time.Millisecond
	maxLate  = time.Second
	maxDrift = 100 // one part in so many
)

func (c *clock) start(claimed, arrival time.Duration) {
	*c = clock{Base: arrival - claimed, Heard: arrival}
}

// observe takes in the time of a signal's newest sample. What a fast clock gains is taken off again, so the samples
// that it crowds together are dropped, and those that remain show their true speed.
func (c *clock) observe(claimed, arrival time.Duration) {
	early := claimed + c.Shift + c.Base - arrival
	allowed, drift := geom.Clamp(early, -maxLate, maxEarly), max(arrival-c.Heard, 0)/maxDrift
	c.Shift -= (early - allowed).Truncate(grain)
	c.Base -= geom.Clamp(allowed, -drift, drift)
	c.Heard = arrival
}
