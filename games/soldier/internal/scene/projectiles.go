package scene

import (
	"maps"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/particle"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// tracerTicks is how much of a bullet's path its streak covers.
const tracerTicks = 2.2

func (s *Scene) drawBullets(v *view) {
	bullets := &v.World.Bullets
	for id, b := range bullets.All() {
		now := momentOf(v, bullets.Owner(id))
		switch {
		case !s.camera.sees(b.At(now)):
		case rules.Weapons[b.Weapon].Blast > 0:
			s.drawShell(b, now)
		default:
			s.drawTracer(b, now)
			if now >= b.End() && b.Lands() && !s.landed[id] {
				s.landed[id] = true
				s.particles.Impact(b.At(now), b.Vel.Unit())
			}
		}
	}
	maps.DeleteFunc(s.landed, func(id riposte.ID, _ bool) bool {
		_, present := bullets.Get(id)
		return !present
	})
}

// leavesMuzzle returns the moment before which a bullet, fired from the shoulder, is still inside its gun.
func leavesMuzzle(b rules.Bullet) float64 {
	return float64(b.Born) + figure.Guns[b.Weapon].Muzzle/max(b.Vel.Len(), 1)
}

func (s *Scene) drawTracer(b rules.Bullet, now float64) {
	if from, to := max(now-tracerTicks, leavesMuzzle(b)), min(now, b.End()); from < to {
		particle.DrawTracer(s.pen, s.camera.Matrix, b.At(from), b.At(to))
	}
}

func (s *Scene) drawShell(b rules.Bullet, now float64) {
	if now < leavesMuzzle(b) || now >= b.End() {
		return
	}
	at := b.At(now)
	s.particles.Trail(at, geom.Vec2{}, 2*s.ticks)
	s.pen.Art(figure.Shell, s.camera.At(at).Turned(at.Sub(b.At(now-1)).Angle()), 1)
}

func (s *Scene) drawGrenades(v *view) {
	for id, g := range v.World.Grenades.All() {
		if !s.camera.sees(g.Pos) {
			continue
		}
		// Turning with its position makes it tumble in flight, roll on the ground, and lie still at rest.
		m := s.camera.At(g.Pos.Sub(geom.V2(0, 1.5))).Turned(g.Pos.X / 9)
		s.pen.Art(figure.Grenade, m, 1)
		left, blink := int(float64(g.Fuse)-momentOf(v, v.World.Grenades.Owner(id))), 24
		if left < rules.TickRate {
			blink = 8
		}
		if left%blink < 4 {
			particle.DrawSpark(s.pen, m.At(geom.V2(0, -2.5)), 5)
		}
	}
}
