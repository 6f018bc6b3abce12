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
	run, air, crouch, prone, tuck, jet, lowered, recoil, throw, squat float64

	lean  float64 // the speed to the right, eased
	slope float64 // of the ground under one who lies on it

	// A tumble is timed here, since the rules' count reaches others only with each snapshot.
	tumble, spin float64 // ticks left, and 1 for clockwise or -1
	lastTumble   int
}

// Kick starts the recoil of a shot.
func (g *Gait) Kick() { g.recoil = 1 }

// Throw swings an arm overhead.
func (g *Gait) Throw() { g.throw = 1 }

// Raise brings a weapon up from the side.
func (g *Gait) Raise() { g.lowered = 1 }

// Land bends the knees, the more for a greater speed.
func (g *Gait) Land(speed float64) { g.squat = min(speed/5, 0.8) }

// Steps counts footfalls, forward less backward.
func (g *Gait) Steps() int { return int(math.Floor((g.stride + 0.5) / math.Pi)) }

// Advance moves the animation on, and returns the soldier's pose. With no map, the ground is flat.
func (g *Gait) Advance(s *rules.Soldier, m *arena.Map, ticks float64) Pose {
	p := Pose{facing: s.Facing()}
	ease := func(value *float64, target, time float64) { *value = geom.Lerp(target, *value, math.Exp(-ticks/time)) }
	tumbling := s.Stance == rules.Rolling || s.Stance == rules.Flipping
	ease(&g.run, min(math.Abs(s.Vel.X)/geom.Lerp(1.2, 0.5, g.prone), 1), 4)
	ease(&g.lean, geom.Clamp(s.Vel.X, -4, 4), 6)
	ease(&g.air, oneIf(!s.Grounded), 4)
	ease(&g.crouch, max(oneIf(s.Stance == rules.Crouching || tumbling), g.squat), 3)
	ease(&g.prone, oneIf(s.Stance == rules.Prone), 4)
	ease(&g.tuck, oneIf(tumbling && s.Tumble > 5), 2.5)
	ease(&g.jet, oneIf(s.Jetting), 6)
	ease(&g.lowered, oneIf(s.Reloaded != 0), 6)
	if g.prone > 0.01 {
		ease(&g.slope, math.Atan2(groundBelow(m, s.Pos, 5)-groundBelow(m, s.Pos, -5), 10)*(1-g.air), 4)
	}
	g.clock += ticks
	g.stride += ticks * geom.Clamp(s.Vel.X*p.facing*geom.Lerp(0.11, 0.24, max(g.crouch, g.prone)), -0.36, 0.36)

	g.poseTrunk(&p, s)
	g.poseLeg(&p, s, m, 0)
	g.poseLeg(&p, s, m, farSide)
	turn := g.advanceTumble(s, ticks)
	p.turn(s.Chest(), turn)
	p.turn(s.Pos, g.slope*g.prone)
	g.poseArms(&p, s, geom.WrapAngle(turn)*oneIf(g.recoil < 0.02))
	ease(&g.recoil, 0, 4)
	ease(&g.squat, 0, 5)
	g.throw = max(g.throw-ticks/16, 0)
	return p
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// advanceTumble returns how far the body has turned.
func (g *Gait) advanceTumble(s *rules.Soldier, ticks float64) float64 {
	g.tumble = max(g.tumble-ticks, 0)
	if s.Tumble > g.lastTumble+rules.TumbleTime/3 {
		g.tumble, g.spin = float64(s.Tumble), -s.Facing()
		if s.Stance == rules.Rolling {
			g.spin = math.Copysign(1, s.Vel.X)
		}
	}
	g.lastTumble = s.Tumble
	return -2 * math.Pi * g.spin * math.Pow(g.tumble/rules.TumbleTime, 1.4)
}

func (g *Gait) poseTrunk(p *Pose, s *rules.Soldier) {
	const up = -math.Pi / 2
	bounce := g.run*(1-g.air)*(0.7+0.6*math.Cos(2*g.stride)) + 0.15*math.Sin(g.clock/22)
	pitch := p.facing * math.Sin(s.Aim)
	tilt := 0.065*g.lean + p.facing*(0.4*g.crouch-0.1*g.recoil+0.25*math.Sin(math.Pi*g.throw)) + 0.14*pitch
	tilt = geom.Lerp(tilt, 0.75*p.facing, g.tuck)
	pelvis := geom.V2(-4*math.Sin(tilt), geom.Lerp(-9.2+bounce, -4.8, g.crouch))

	j := &p.joints
	j[hip] = s.Pos.Add(pelvis.Lerp(geom.V2(-3.8*p.facing, -2.3), g.prone))
	j[neck] = j[hip].Add(geom.Polar(up+geom.Lerp(tilt, 1.3*p.facing, g.prone), spine))
	j[head] = j[neck].Add(geom.Polar(up+0.3*tilt+0.5*pitch+p.facing*(0.45*g.prone+1.1*g.tuck), neckBone))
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
	bent := 0.5 - 0.5*geom.Lerp(lead, math.Cos(phase), g.run)
	crawling := geom.V2(-13.2+1.5*bent, -1.8-2.4*bent)
	tucked := geom.V2(0.4+0.7*lead, -1.4)

	foot := standing.Lerp(running, g.run)
	foot.Y += groundBelow(m, s.Pos, foot.X*p.facing)
	foot = foot.Lerp(leaping.Lerp(flying, g.jet), g.air).Lerp(tucked, g.tuck).Lerp(crawling, g.prone)
	ankle := s.Pos.Add(geom.V2(foot.X*p.facing, foot.Y-0.7))
	p.joints[nearKnee+side], p.joints[nearFoot+side] = reach(p.joints[hip], ankle, legBone, -p.facing)
}

// groundBelow returns how far down the ground is to one side of p, if a foot could reach it.
func groundBelow(m *arena.Map, p geom.Vec2, aside float64) float64 {
	const step = 5
	if m == nil {
		return 0
	}
	if c, hit := m.Sweep(arena.Point, p.Add(geom.V2(aside, -step)), geom.V2(0, 2*step)); hit && c.Share > 0 {
		return c.Pos.Y - p.Y
	}
	return 0
}

// poseArms holds the gun at some angle from the aim.
func (g *Gait) poseArms(p *Pose, s *rules.Soldier, astray float64) {
	gun, j := &Guns[s.Weapon], &p.joints
	p.gun = gun.Art
	if gun.turned != nil && s.Winding != 0 && int(g.clock/2)%2 == 0 {
		p.gun = gun.turned
	}
	shoulder, kick := p.shoulder(), g.recoil*gun.Kick
	resting := math.Pi/2 - p.facing*geom.Lerp(0.95, 1.45, g.prone)
	along := geom.Polar(s.Aim+astray+g.lowered*geom.WrapAngle(resting-s.Aim)-p.facing*kick*0.06, 1)
	under := along.Perp().Scale(p.facing)
	j[butt] = shoulder.Add(along.Scale(-max(kick, -3))).Add(under.Scale(0.6))
	j[barrel] = j[butt].Add(along.Scale(gunBone))

	hold := func(distance float64) geom.Vec2 { return j[butt].Add(along.Scale(distance)).Add(under.Scale(1.3)) }
	near, far := hold(gun.grip), hold(gun.foregrip)
	if gun.foregrip == 0 {
		far = shoulder.Add(geom.V2(p.facing*(2.5+2*g.run*math.Cos(g.stride)), 4*(1-0.6*g.prone)))
	}
	if s.Reloaded != 0 {
		near = near.Lerp(j[hip], g.lowered*(0.5+0.5*math.Sin(g.clock/6)))
	}
	if g.throw > 0 {
		near = near.Lerp(shoulder.Add(geom.Polar(s.Aim-p.facing*2.6*g.throw*g.throw, 2*armBone)), min(4*g.throw, 1))
	}
	j[nearElbow], j[nearHand] = reach(shoulder, near, armBone, p.facing)
	j[farElbow], j[farHand] = reach(shoulder, far, armBone, p.facing)
}
