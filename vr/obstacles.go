package vr

import "github.com/riposte-net/riposte/geom"

const (
	// The stick stops a player further from a wall than the authority does, so that swaying there is no fault.
	headRadius, bodyRadius = 0.1, 0.3

	stride     = headRadius / 2 // too short to pass through a wall, however thin
	maxStrides = 64
	touch      = 0.002 // more than rounding moves a point
)

// slide returns where a ball ends up that is pushed from one point toward another.
func (c *Config) slide(from, to geom.Vec3, radius float64) geom.Vec3 {
	if c.Clearance == nil {
		return to
	}
	at, left := from, to.Sub(from)
	for range maxStrides {
		step := shortened(left, max(c.Clearance(at)-radius, stride))
		next, free := c.pushOut(at.Add(step), radius)
		if !free {
			break
		}
		at = next
		if step == left {
			break
		}
		left = left.Sub(step)
	}
	return at
}

// pushOut moves a ball out of the obstacles that it touches, and reports whether that freed it.
func (c *Config) pushOut(at geom.Vec3, radius float64) (geom.Vec3, bool) {
	for range 4 { // a corner takes one push for each wall
		here := c.Clearance(at)
		if here >= radius-touch/2 {
			return at, true
		}
		slope := func(x, y, z float64) float64 { return c.Clearance(at.Add(geom.V3(x, y, z).Scale(touch/4))) - here }
		at = at.Add(geom.V3(slope(1, 0, 0), slope(0, 1, 0), slope(0, 0, 1)).Unit().Scale(radius - here))
	}
	return at, false
}

// reach returns as much of an arm as is clear of obstacles, from the head on.
func (c *Config) reach(head, arm geom.Vec3) geom.Vec3 {
	if c.Clearance == nil {
		return arm
	}
	length, free := arm.Len(), 0.0
	for range maxStrides {
		room := c.Clearance(head.Add(shortened(arm, free)))
		if room < touch {
			break
		}
		free += max(room, touch)
		if free >= length {
			return arm
		}
	}
	return shortened(arm, free)
}
