package vr

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

// Pose is a position and an orientation.
type Pose struct {
	Pos geom.Vec3
	Rot geom.Quat
}

// Hand is a hand's pose and, if they are tracked, its fingers from the thumb on: 0 is straight and 1 is curled.
type Hand struct {
	Pose
	Curls [5]float64
}

// Body is all that is tracked of a player.
type Body struct {
	Head  Pose
	Hands [2]Hand
}

// The indices of [Body.Hands].
const (
	Left = iota
	Right
)

// Rig is where a tracker's space lies in the world.
type Rig struct {
	Pos geom.Vec3
	Yaw float64
}

// extent is how far from the origin a pose may be, on each axis.
const extent = 4096

// Point returns where a point that is fixed to the pose lies, such as the tip of a sword.
func (p Pose) Point(local geom.Vec3) geom.Vec3 { return p.Pos.Add(p.Rot.Rotate(local)) }

// Yaw returns how far the pose is turned to the left of -z.
func (p Pose) Yaw() float64 {
	back := p.Rot.Rotate(geom.V3(0, 0, 1))
	return geom.Atan2(back.X, back.Z)
}

// usable reports whether a tracker meant the pose. Those that lose a device report NaNs, infinities or zeros.
func (p Pose) usable() bool {
	size := p.Rot.Len()
	return max(math.Abs(p.Pos.X), math.Abs(p.Pos.Y), math.Abs(p.Pos.Z)) <= extent && size > 0.5 && size < 2
}

// blend goes from p at t = 0 to q at t = 1, and on past it.
func (p Pose) blend(q Pose, t float64) Pose { return Pose{p.Pos.Lerp(q.Pos, t), p.Rot.Slerp(q.Rot, t)} }

// Standing returns a body of usual height that stands on a point, with its hands before it.
func Standing(floor geom.Vec3, yaw float64) Body {
	at := func(x, y, z float64) Pose { return Pose{geom.V3(x, y, z), geom.Quat{W: 1}} }
	hands := [2]Hand{{Pose: at(-0.2, 1.2, -0.3)}, {Pose: at(0.2, 1.2, -0.3)}}
	return Rig{floor, yaw}.Apply(Body{at(0, 1.65, 0), hands})
}

func (b *Body) poses() [3]*Pose { return [3]*Pose{&b.Head, &b.Hands[Left].Pose, &b.Hands[Right].Pose} }

func (b Body) moved(by geom.Vec3) Body {
	for _, p := range b.poses() {
		p.Pos = p.Pos.Add(by)
	}
	return b
}

func (b Body) blend(c Body, t float64) Body {
	b.Head = b.Head.blend(c.Head, t)
	for side := range b.Hands {
		hand := &b.Hands[side]
		hand.Pose = hand.blend(c.Hands[side].Pose, t)
		for i, curl := range c.Hands[side].Curls {
			hand.Curls[i] = geom.Lerp(hand.Curls[i], curl, min(t, 1))
		}
	}
	return b
}

// repaired replaces what is unusable with the last good body's. A lost hand goes along with the head, to stay in reach.
func (b Body) repaired(last Body) Body {
	if !b.Head.usable() {
		b.Head = last.Head
	}
	last = last.moved(b.Head.Pos.Sub(last.Head.Pos))
	for side := range b.Hands {
		hand := &b.Hands[side]
		if !hand.usable() {
			hand.Pose = last.Hands[side].Pose
		}
		for i, curl := range hand.Curls {
			if math.IsNaN(curl) {
				curl = last.Hands[side].Curls[i]
			}
			hand.Curls[i] = geom.Clamp(curl, 0, 1)
		}
	}
	for _, p := range b.poses() {
		p.Rot = p.Rot.Unit()
	}
	return b
}

// Apply takes a body from the tracker's space to the world.
func (r Rig) Apply(b Body) Body {
	origin := Pose{r.Pos, yawed(r.Yaw)}
	for _, p := range b.poses() {
		*p = Pose{origin.Point(p.Pos), origin.Rot.Mul(p.Rot)}
	}
	return b
}

// rigFor returns the rig that puts a tracked head above a point of the floor, facing a given way.
func rigFor(head Pose, floor geom.Vec3, yaw float64) Rig {
	yaw = geom.WrapAngle(yaw - head.Yaw())
	return Rig{floor.Sub(yawed(yaw).Rotate(flat(head.Pos))), yaw}
}

func yawed(angle float64) geom.Quat { return geom.AxisAngle(geom.V3(0, 1, 0), angle) }

func flat(v geom.Vec3) geom.Vec3 { return geom.V3(v.X, 0, v.Z) }

// shortened returns v, cut to a length if it is longer.
func shortened(v geom.Vec3, length float64) geom.Vec3 {
	if n := v.Len(); n > length {
		return v.Scale(length / n)
	}
	return v
}
