package rules

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

// coast guesses where a soldier will be some ticks on, for screens that extrapolate: a runner follows the floor, and a
// flyer their arc, until terrain is in the way. It takes a few sweeps however far ahead it looks.
func (s *Soldier) coast(m *arena.Map, ticks float64) {
	if !s.Alive() || s.Vel == (geom.Vec2{}) {
		return
	}
	// Others are sent a coarse position, which may be just inside the floor.
	const lift = 0.5
	v := mover{Soldier: s, terrain: m}
	s.Pos.Y -= lift
	if floor, ok := v.floorWithin(1 + lift); ok && s.Grounded && !s.Jetting {
		dx := geom.Mul(s.Vel.X, ticks)
		v.stride(floor.Normal, dx)
		floor, ok = v.floorWithin(math.Abs(dx) + 1)
		if ok {
			s.Pos = floor.Pos
		}
		return
	}
	pull := Gravity
	if s.Jetting {
		pull -= jetThrust
	}
	move := s.Vel.Add(geom.V2(0, pull*ticks/2)).Scale(ticks).Add(geom.V2(0, lift))
	c, hit := m.Sweep(s.shape(), s.Pos, move)
	if hit {
		rest := move.Scale(1 - c.Share)
		c, _ = m.Sweep(s.shape(), c.Pos, rest.Sub(c.Normal.Scale(rest.Dot(c.Normal))))
	}
	s.Pos = c.Pos
}
