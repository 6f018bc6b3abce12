package rules

import (
	"cmp"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

// Stance is how a soldier holds their body.
type Stance uint8

// The stances. The last two end by themselves.
const (
	Standing Stance = iota
	Crouching
	Prone
	Rolling
	Flipping
)

// TumbleTime is how long a roll or a backflip takes.
const TumbleTime = 30

const (
	// A roll starts faster than a run and ends slower, so that it is a way to dodge and not to travel.
	rollSpeed, rollEndSpeed = 4.4, 1.2
	// A backflip leaves at least this speed upward, and adds this much backward.
	flipSpeed, flipBoost = 2.6, 1
)

var stances = [...]struct {
	outline arena.Shape
	height  float64
	speed   float64 // on the ground
	spread  float64 // as a share of the weapon's
}{
	Standing:  {arena.Standing, arena.StandHeight, RunSpeed, 1},
	Crouching: {arena.Crouching, arena.CrouchHeight, 1.1, 0.6},
	Prone:     {arena.Prone, arena.ProneHeight, 0.6, 0.4},
	Rolling:   {arena.Crouching, arena.CrouchHeight, 0, 2},
	Flipping:  {arena.Crouching, arena.CrouchHeight, RunSpeed, 2},
}

// pose takes up the stance that the input asks for, or the nearest that there is room for.
func (s *Soldier) pose(m *arena.Map, in Input) {
	s.Flipped = s.Flipped && !s.Grounded
	s.Tumble = max(s.Tumble-1, 0)
	if s.Tumble > 0 {
		return
	}
	want := s.wantedStance(in)
	for stances[want].height > s.Height() && !m.Fits(s.shapeIn(want), s.Pos) {
		want = min(want+1, Prone)
	}
	s.Stance = want
	switch want {
	case Rolling:
		s.Tumble, s.Vel.X = TumbleTime, cmp.Or(in.heading(), s.Facing())*rollSpeed
	case Flipping:
		s.Tumble, s.Flipped = TumbleTime, true
		s.Vel = geom.V2(accelerate(s.Vel.X, -s.Facing(), flipBoost, RunSpeed+flipBoost), min(s.Vel.Y, -flipSpeed))
	}
}

func (s *Soldier) wantedStance(in Input) Stance {
	lying := s.Stance == Prone
	switch {
	case in.Roll && s.Grounded:
		return Rolling
	case in.Roll && !s.Flipped:
		return Flipping
	case lying != in.Prone && !in.Jump && !in.Jet:
		return Prone
	case in.Crouch && s.Grounded:
		return Crouching
	}
	return Standing
}

// pace is the speed along the floor that the soldier tends to, with its sign.
func (s *Soldier) pace(heading float64) float64 {
	if s.Stance == Rolling && s.Vel.X != 0 {
		return math.Copysign(geom.Lerp(rollEndSpeed, rollSpeed, float64(s.Tumble)/TumbleTime), s.Vel.X)
	}
	return heading * stances[s.Stance].speed
}
