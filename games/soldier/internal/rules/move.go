package rules

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

// How a soldier moves. Bots plan with the exported figures.
const (
	Gravity    = 0.06
	Drag       = 0.99 // the share of its velocity that anything airborne keeps each tick
	RunSpeed   = 2.9
	AirControl = 0.06

	jumpSpeed = 3.5
	jetThrust = 0.105
	maxSpeed  = 11
	runGrip   = 0.22
	iceGrip   = 0.04
	// A side jump trades height for distance.
	sideJumpSpeed, sideJumpBoost = 3.1, 0.5
	bounceSpeed                  = 5
	// stepHeight is the tallest kerb that a soldier runs over.
	stepHeight = 5
	// maxRise is the steepest floor, as its rise over its run: 60 degrees.
	maxRise = 1.74
)

// Walkable reports whether a soldier can stand on a surface.
func Walkable(c arena.Contact) bool {
	return c.Kind != arena.Bouncy && math.Abs(c.Normal.X) <= -c.Normal.Y*maxRise
}

// Touched is a set of kinds of terrain.
type Touched uint32

// Has reports whether the kind is in the set.
func (t Touched) Has(k arena.Kind) bool { return t&(1<<k) != 0 }

// Kills reports whether anything in the set is fatal.
func (t Touched) Kills() bool { return t&(1<<arena.Deadly|1<<arena.Shredder|1<<arena.Explodes) != 0 }

// Harms reports whether anything in the set costs health.
func (t Touched) Harms() bool { return t.Kills() || t.Has(arena.Hurts) || t.Has(arena.Lava) }

// mover is a soldier during one tick's move.
type mover struct {
	*Soldier
	terrain *arena.Map
	touched Touched
}

// Move runs one tick of movement, and returns the terrain that the soldier touched.
func (s *Soldier) Move(m *arena.Map, in Input) Touched {
	v := mover{Soldier: s, terrain: m}
	s.pose(m, in)
	s.Pos = m.Ease(s.shape(), s.Pos)
	s.burnFuel(in.Jet, FuelCapacity(m))

	var floor arena.Contact
	if s.Grounded {
		floor, s.Grounded = v.floorWithin(1)
	}
	if s.Grounded && in.Jump && s.Stance != Rolling {
		s.jump(in.heading())
	}
	if s.Grounded && !s.Jetting {
		v.run(floor, in.heading())
	} else {
		v.fly(in.heading())
	}
	s.Vel = capSpeed(s.Vel)
	return v.touched
}

// burnFuel refills the tank only while the key is up, so that an empty jet stays off and does not stutter.
func (s *Soldier) burnFuel(wanted bool, capacity float64) {
	s.Jetting = wanted && s.Fuel >= 1
	switch {
	case s.Jetting:
		s.Fuel--
	case wanted:
	case s.Grounded:
		s.Fuel = min(s.Fuel+1, capacity)
	default:
		s.Fuel = min(s.Fuel+0.5, capacity)
	}
}

func (s *Soldier) jump(heading float64) {
	s.Grounded, s.Vel.Y = false, -jumpSpeed
	if heading != 0 {
		s.Vel = geom.V2(accelerate(s.Vel.X, heading, sideJumpBoost, RunSpeed+sideJumpBoost), -sideJumpSpeed)
	}
}

// accelerate adds to a speed in the direction of heading, up to top. It never slows what is already faster.
func accelerate(speed, heading, by, top float64) float64 {
	return speed + geom.Mul(heading, geom.Clamp(top-geom.Mul(speed, heading), 0, by))
}

// run moves along the floor. Only the horizontal speed carries over from tick to tick; the floor sets the vertical.
func (v *mover) run(floor arena.Contact, heading float64) {
	grip := runGrip
	if floor.Kind == arena.Ice {
		grip = iceGrip
	}
	want := geom.Mul(v.pace(heading), -floor.Normal.Y)
	v.Vel.X += geom.Clamp(want-v.Vel.X, -grip, grip)
	if v.Vel.X == 0 {
		v.Vel.Y = 0
		return
	}
	v.stride(floor.Normal, v.Vel.X)
	// Hold on to a floor that falls away, so that running downhill is not a series of hops.
	floor, v.Grounded = v.floorWithin(geom.Mul(math.Abs(v.Vel.X), 2*maxRise) + 1)
	if v.Grounded {
		v.land(floor)
	} else {
		v.Vel.Y = min(v.Vel.Y, 0)
	}
}

// stride covers a horizontal distance, following each floor that it meets and stopping at a wall.
func (v *mover) stride(normal geom.Vec2, dx float64) {
	for range 4 {
		c, hit := v.sweep(v.Pos, along(normal, dx))
		v.Pos, dx = c.Pos, geom.Mul(dx, 1-c.Share)
		switch {
		case !hit:
			return
		case Walkable(c):
			normal = c.Normal
		case c.Kind == arena.Bouncy:
			v.deflect(c)
			return
		default:
			if !v.stepUp(dx) {
				v.Vel.X = 0
			}
			return
		}
	}
}

// stepUp tries to cover a horizontal distance over a kerb.
func (v *mover) stepUp(dx float64) bool {
	up, _ := v.terrain.Sweep(v.shape(), v.Pos, geom.V2(0, -stepHeight))
	over, blocked := v.terrain.Sweep(v.shape(), up.Pos, geom.V2(dx, 0))
	if blocked {
		return false
	}
	down, hit := v.terrain.Sweep(v.shape(), over.Pos, geom.V2(0, v.Pos.Y-up.Pos.Y))
	if hit && !Walkable(down) {
		return false
	}
	v.Pos = down.Pos
	return true
}

// along is the move on a floor that covers a horizontal distance.
func along(normal geom.Vec2, dx float64) geom.Vec2 { return geom.V2(dx, -dx*normal.X/normal.Y) }

func (v *mover) land(floor arena.Contact) {
	v.Pos, v.Vel, v.Grounded = floor.Pos, along(floor.Normal, v.Vel.X), true
}

// fly moves through the air, sliding along whatever is in the way, until it lands.
func (v *mover) fly(heading float64) {
	v.Grounded = false
	v.Vel.X = accelerate(v.Vel.X, heading, AirControl, RunSpeed)
	v.Vel.Y += Gravity
	if v.Jetting {
		v.Vel.Y -= jetThrust
	}
	left := 1.0
	for range 4 {
		c, hit := v.sweep(v.Pos, v.Vel.Scale(left))
		v.Pos = c.Pos
		if !hit {
			break
		}
		if !v.Jetting && c.Normal.Y < 0 {
			if floor, ok := v.floorWithin(1); ok {
				v.land(floor)
				return
			}
		}
		v.deflect(c)
		left = geom.Mul(left, 1-c.Share)
	}
	v.Vel = v.Vel.Scale(Drag)
}

// deflect takes away the velocity into a surface, or throws it back if the surface is bouncy.
func (v *mover) deflect(c arena.Contact) {
	into := -v.Vel.Dot(c.Normal)
	if c.Kind == arena.Bouncy {
		into += max(into, bounceSpeed)
	}
	v.Vel = v.Vel.Add(c.Normal.Scale(into))
}

// floorWithin looks for something to stand on below the soldier. The crack between two steep walls counts as level.
func (v *mover) floorWithin(depth float64) (arena.Contact, bool) {
	c, hit := v.terrain.Sweep(v.shape(), v.Pos, geom.V2(0, depth))
	if !hit || c.Kind == arena.Bouncy {
		return c, false
	}
	if !Walkable(c) {
		downhill := c.Normal.Perp().Scale(math.Copysign(1, c.Normal.X))
		other, wedged := v.terrain.Sweep(v.shape(), c.Pos, downhill)
		if !wedged || other.Normal.X*c.Normal.X > 0 {
			return c, false
		}
		c.Normal = geom.V2(0, -1)
	}
	v.touched |= 1 << c.Kind
	return c, true
}

func (v *mover) sweep(from, move geom.Vec2) (arena.Contact, bool) {
	c, hit := v.terrain.Sweep(v.shape(), from, move)
	if hit {
		v.touched |= 1 << c.Kind
	}
	return c, hit
}

func capSpeed(v geom.Vec2) geom.Vec2 {
	return geom.V2(geom.Clamp(v.X, -maxSpeed, maxSpeed), geom.Clamp(v.Y, -maxSpeed, maxSpeed))
}
