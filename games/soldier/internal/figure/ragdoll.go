package figure

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// A tie holds two joints within a range of distances.
type tie struct {
	a, b              joint
	shortest, longest float64
}

var ties = [...]tie{
	{head, neck, neckBone, neckBone}, {neck, hip, spine, spine}, {head, hip, spine + 0.8*neckBone, spine + neckBone},
	{hip, nearKnee, legBone, legBone}, {nearKnee, nearFoot, legBone, legBone},
	{hip, farKnee, legBone, legBone}, {farKnee, farFoot, legBone, legBone},
	{neck, nearElbow, armBone, armBone + 1}, {nearElbow, nearHand, armBone, armBone},
	{neck, farElbow, armBone, armBone + 1}, {farElbow, farHand, armBone, armBone},
	{butt, barrel, gunBone, gunBone},
	// These keep the body from folding flat.
	{neck, nearKnee, 8, spine + legBone}, {neck, farKnee, 8, spine + legBone},
	{hip, nearFoot, 6, 2 * legBone}, {hip, farFoot, 6, 2 * legBone},
}

// padding is how far above the ground each joint rests. Uneven knees and elbows make a sprawl rather than a plank.
var padding = [jointCount]float64{
	head: 2.4, neck: 3, hip: 2, nearKnee: 1.3, nearFoot: 1, nearElbow: 1, nearHand: 0.5,
	farKnee: 4, farFoot: 1, farElbow: 3, farHand: 0.5, butt: 1.4, barrel: 1.2,
}

// Ragdoll is a body that has gone limp. It is only for show, and each player sees their own.
type Ragdoll struct {
	pose     Pose
	previous [jointCount]geom.Vec2 // the joints a tick earlier
	owed     float64               // the part of a tick that has not been simulated
}

// NewRagdoll lets go of a pose that was moving at some velocity.
func NewRagdoll(p Pose, velocity geom.Vec2) *Ragdoll {
	for j := range p.joints {
		p.joints[j].Y -= 1.5 // clear of the ground
	}
	r := &Ragdoll{pose: p}
	r.Throw(velocity)
	return r
}

// Throw sets the body's velocity. The upper body gets more of it, so that it topples.
func (r *Ragdoll) Throw(velocity geom.Vec2) {
	spin := math.Copysign(0.03+0.012*velocity.Len(), velocity.X)
	for j, p := range r.pose.joints {
		turning := p.Sub(r.pose.joints[hip]).Perp().Scale(spin)
		r.previous[j] = p.Sub(velocity).Sub(turning).Sub(geom.Polar(float64(j)*2.4, 0.3))
	}
}

// Advance lets the body fall, and returns its pose.
func (r *Ragdoll) Advance(m *arena.Map, ticks float64) Pose {
	for r.owed += ticks; r.owed >= 1; r.owed-- {
		r.step(m)
	}
	p := r.pose
	for j := range p.joints {
		p.joints[j] = r.previous[j].Lerp(p.joints[j], r.owed)
	}
	return p
}

// step is one tick of Verlet integration.
func (r *Ragdoll) step(m *arena.Map) {
	const weight, stiffness = 1.6 * rules.Gravity, 3
	joints := &r.pose.joints
	for j, p := range joints {
		joints[j], r.previous[j] = p.Add(p.Sub(r.previous[j]).Scale(rules.Drag)).Add(geom.V2(0, weight)), p
	}
	for range stiffness {
		for _, t := range ties {
			apart := joints[t.b].Sub(joints[t.a])
			pull := apart.Unit().Scale((apart.Len() - geom.Clamp(apart.Len(), t.shortest, t.longest)) / 2)
			joints[t.a], joints[t.b] = joints[t.a].Add(pull), joints[t.b].Sub(pull)
		}
	}
	for j := range joints {
		joints[j] = slide(m, r.previous[j], joints[j], padding[j])
	}
}

// slide moves a joint as far as the terrain lets it, and then a little along the surface.
func slide(m *arena.Map, from, to geom.Vec2, padding float64) geom.Vec2 {
	const slip = 0.6
	flesh := geom.V2(0, padding)
	c, hit := m.Sweep(arena.Point, from.Add(flesh), to.Sub(from))
	if !hit {
		return to
	}
	rest := to.Sub(from).Scale(1 - c.Share)
	along := rest.Sub(c.Normal.Scale(rest.Dot(c.Normal))).Scale(slip)
	c, _ = m.Sweep(arena.Point, c.Pos, along.Add(c.Normal.Scale(0.01)))
	return c.Pos.Sub(flesh)
}
