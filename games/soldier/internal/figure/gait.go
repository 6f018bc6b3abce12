package figure

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// Gait animates a living soldier. The rules' state changes in steps, and a gait eases between them.
// The zero value stands still.
type Gait struct {
	clock, stride float64

	// Each of these runs from 0 to 1.
	run, air, crouch, jet, reload, recoil float64

	lean float64 // the speed to the right, eased
}

// Kick starts the recoil of a shot.
func (g *Gait) Kick() { g.recoil = 1 }

// Advance moves the animation on, and returns the soldier's pose.
func (g *Gait) Advance(s *rules.Soldier, m *arena.Map, ticks float64) Pose {
	p := Pose{facing: math.Copysign(1, math.Cos(s.Aim)), gun: &Guns[s.Weapon]}
	ease := func(value *float64, target, time float64) { *value = geom.Lerp(target, *value, math.Exp(-ticks/time)) }
	ease(&g.run, min(math.Abs(s.Vel.X)/1.2, 1), 4)
	ease(&g.lean, geom.Clamp(s.Vel.X, -4, 4), 6)
	ease(&g.air, oneIf(!s.Grounded), 4)
	ease(&g.crouch, oneIf(s.Stance != rules.Standing), 3)
	ease(&g.jet, oneIf(s.Jetting), 6)
	ease(&g.reload, oneIf(s.Reloaded != 0), 6)
	g.clock += ticks
	g.stride += ticks * geom.Clamp(s.Vel.X*p.facing*geom.Lerp(0.11, 0.24, g.crouch), -0.36, 0.36)

	g.poseTrunk(&p, s)
	g.poseLeg(&p, s, m, 0)
	g.poseLeg(&p, s, m, farSide)
	g.poseArms(&p, s)
	ease(&g.recoil, 0, 4)
	return p
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func (g *Gait) poseTrunk(p *Pose, s *rules.Soldier) {
	const up = -math.Pi / 2
	bounce := g.run*(1-g.air)*(0.7+0.6*math.Cos(2*g.stride)) + 0.15*math.Sin(g.clock/22)
	pitch := p.facing * math.Sin(s.Aim)
	tilt := 0.065*g.lean + p.facing*(0.4*g.crouch-0.1*g.recoil) + 0.14*pitch

	j := &p.joints
	j[hip] = s.Pos.Add(geom.V2(-4*math.Sin(tilt), geom.Lerp(-9.2+bounce, -4.8, g.crouch)))
	j[neck] = j[hip].Add(geom.Polar(up+tilt, spine))
	j[head] = j[neck].Add(geom.Polar(up+0.3*tilt+0.5*pitch, neckBone))
}

func (g *Gait) poseLeg(p *Pose, s *rules.Soldier, m *arena.Map, side joint) {
	lead, phase := 1.0, g.stride
	if side == farSide {
		lead, phase = -1, phase+math.Pi
	}
	// These place the foot relative to the soldier's position, as if they faced right.
	standing := geom.V2(2.4*lead, 0)
	running := geom.V2(5.6*math.Cos(phase)-0.6, 4.6*min(math.Sin(phase+0.5), 0)).Scale(1 - 0.4*g.crouch)
	leaping := geom.V2(3*lead-0.6, -2.2-lead+geom.Clamp(s.Vel.Y*0.6, -1.2, 1.5))
	flying := geom.V2(1.4*lead-1-p.facing*g.lean, -1.2-0.7*lead+0.4*math.Sin(g.clock/5+lead))

	foot := standing.Lerp(running, g.run)
	foot.Y += groundBelow(m, s.Pos.Add(geom.V2(foot.X*p.facing, 0)))
	foot = foot.Lerp(leaping.Lerp(flying, g.jet), g.air)
	ankle := s.Pos.Add(geom.V2(foot.X*p.facing, foot.Y-0.7))
	p.joints[nearKnee+side], p.joints[nearFoot+side] = reach(p.joints[hip], ankle, legBone, -p.facing)
}

// groundBelow returns how far down the ground is, if a foot could reach it, so that feet follow a slope.
func groundBelow(m *arena.Map, p geom.Vec2) float64 {
	const step = 5
	if c, hit := m.Sweep(arena.Point, p.Sub(geom.V2(0, step)), geom.V2(0, 2*step)); hit && c.Share > 0 {
		return c.Pos.Y - p.Y
	}
	return 0
}

func (g *Gait) poseArms(p *Pose, s *rules.Soldier) {
	shoulder, kick := p.shoulder(), g.recoil*p.gun.Kick
	lowered := math.Pi/2 - p.facing*0.95
	p.gunAngle = s.Aim + g.reload*geom.WrapAngle(lowered-s.Aim) - p.facing*kick*0.06
	along := geom.Polar(p.gunAngle, 1)
	under := along.Perp().Scale(p.facing)
	p.gunAt = shoulder.Add(along.Scale(-kick)).Add(under.Scale(0.6))

	hold := func(distance float64) geom.Vec2 { return p.gunAt.Add(along.Scale(distance)).Add(under.Scale(1.3)) }
	fetching := g.reload * (0.5 + 0.5*math.Sin(g.clock/6))
	j := &p.joints
	j[nearElbow], j[nearHand] = reach(shoulder, hold(p.gun.grip).Lerp(j[hip], fetching), armBone, p.facing)
	j[farElbow], j[farHand] = reach(shoulder, hold(p.gun.foregrip), armBone, p.facing)
}
