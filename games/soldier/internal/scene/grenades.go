package scene

import (
	"maps"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/particle"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/geom"
)

// lob is what the scene remembers of a grenade, whose velocity only its thrower is sent.
type lob struct{ pos, vel geom.Vec2 }

func (s *Scene) drawGrenades(v *view) {
	grenades := &v.World.Grenades
	for id, g := range grenades.All() {
		owner := grenades.Owner(id)
		s.track(id, g, s.actors[owner])
		if !s.camera.sees(g.Pos) {
			continue
		}
		// Turning with its position makes it tumble in flight, roll on the ground, and lie still at rest.
		m := s.camera.At(g.Pos.Sub(geom.V2(0, 1.5))).Turned(g.Pos.X / 9)
		s.pen.Art(figure.Grenade, m, 1)
		left, blink := int(float64(g.Fuse)-s.momentOf(v, owner)), 24
		if left < rules.TickRate {
			blink = 8
		}
		if left%blink < 4 {
			particle.DrawSpark(s.pen, m.At(geom.V2(0, -2.5)), 5)
		}
	}
	maps.DeleteFunc(s.lobs, func(id riposte.ID, _ lob) bool {
		_, present := grenades.Get(id)
		return !present
	})
}

// track notices a grenade being thrown, and bouncing.
func (s *Scene) track(id riposte.ID, g rules.Grenade, thrower *actor) {
	const armsReach, knock = 60, 1.2
	was, known := s.lobs[id]
	switch {
	case !known:
		s.lobs[id] = lob{pos: g.Pos}
		if thrower != nil && thrower.state.Pos.Dist(g.Pos) < armsReach {
			thrower.gait.Throw()
			s.mixer.PlayAt(sound.Throw, g.Pos)
		}
	case s.ticks > 0 && g.Pos != was.pos:
		vel := g.Pos.Sub(was.pos).Scale(1 / s.ticks)
		s.lobs[id] = lob{g.Pos, vel}
		if turned := vel.X*was.vel.X < 0 || vel.Y < 0 && was.vel.Y > 0; turned && vel.Dist(was.vel) > knock {
			s.mixer.PlayAt(sound.Bounce, g.Pos)
		}
	}
}
