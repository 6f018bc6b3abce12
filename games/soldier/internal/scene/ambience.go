package scene

import (
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/scenery"
	"github.com/riposte-net/riposte/geom"
)

// stirTerrain lets embers rise from lava, crosses from what heals, and light glint on ice.
func (s *Scene) stirTerrain() {
	const (
		perUnitTick = 1.0 / 700
		reach       = 500 // to either side of the view's centre, however long a surface is
	)
	for _, surface := range s.lively {
		length, along := surface.A.Dist(surface.B), surface.B.Sub(surface.A).Unit()
		nearest := s.camera.centre.Sub(surface.A).Dot(along)
		from, to := max(nearest-reach, 0), min(nearest+reach, length)
		if s.random.Float64() >= (to-from)*s.ticks*perUnitTick {
			continue
		}
		switch at := surface.A.Add(along.Scale(geom.Lerp(from, to, s.random.Float64()))); {
		case !s.camera.sees(at):
		case surface.Kind == arena.Lava:
			s.particles.Embers(at)
		case surface.Kind == arena.Heals:
			s.particles.Healing(at, 1)
		case s.random.IntN(4) == 0:
			s.particles.Glints(at, 1)
		}
	}
}

func isStill(s scenery.Surface) bool {
	return s.Kind != arena.Lava && s.Kind != arena.Heals && s.Kind != arena.Ice
}
