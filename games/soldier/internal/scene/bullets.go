package scene

import (
	"cmp"
	"maps"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/particle"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/geom"
)

// mergeTicks is the longest that a bullet takes to get from a gun that is drawn ahead onto its true path.
const mergeTicks = 12

// flight is what the scene remembers of a bullet.
type flight struct {
	offset geom.Vec2 // of the gun that it is seen to leave, from its origin
	struck float64   // the moment when it met a soldier on this screen, or 0
	landed bool
}

func (f flight) at(b rules.Bullet, moment float64) geom.Vec2 {
	merged := (moment - float64(b.Born)) / geom.Clamp(b.Flight, 1, mergeTicks)
	return b.At(moment).Add(f.offset.Scale(max(1-merged, 0)))
}

func (s *Scene) drawBullets(v *view) {
	bullets := &v.World.Bullets
	for id, b := range bullets.All() {
		owner := bullets.Owner(id)
		now := s.momentOf(v, owner)
		f, known := s.flights[id]
		if shooter := s.actors[owner]; !known && shooter != nil && now < v.Now && v.Ahead > 0 && now < float64(b.Born+3) {
			f.offset = shooter.state.Shoulder().Sub(b.Origin)
		}
		if owner == v.Me && s.predicting && f.struck == 0 {
			f.struck = s.strike(v, b)
		}
		if f.struck == 0 && !f.landed && now >= b.End() && b.Lands() {
			f.landed = true
			s.showImpact(b)
		}
		s.flights[id] = f
		if s.camera.sees(b.At(now)) {
			s.drawBullet(b, f, now)
		}
	}
	maps.DeleteFunc(s.flights, func(id riposte.ID, _ flight) bool {
		_, present := bullets.Get(id)
		return !present
	})
}

// strike returns the moment in this frame when one of the player's bullets met an enemy, or 0. The authority will judge
// by the same test and the same view, so the bullet can stop at once, and not a round trip behind its victim.
func (s *Scene) strike(v *view, b rules.Bullet) float64 {
	mine, _ := v.World.Scores.Get(v.Me)
	from := v.Now - s.ticks
	for id := range v.World.Soldiers.All() {
		a := s.actors[id]
		if id == v.Me || !mine.Team.Opposes(a.state.Team) {
			continue
		}
		if hit, ok := b.Strikes(from, v.Now, a.before, a.state); ok {
			if float64(a.state.Shielded) > v.Remote {
				s.particles.Glints(hit.Pos, 3)
			} else {
				s.particles.Wound(hit.Pos, b.Vel.Unit(), 0)
			}
			return geom.Lerp(max(from, float64(b.Born)), min(v.Now, b.End()), hit.Share)
		}
	}
	return 0
}

func (s *Scene) showImpact(b rules.Bullet) {
	if at := b.At(b.End()); rules.Weapons[b.Weapon].Blast == 0 && s.camera.sees(at) {
		s.particles.Impact(at, b.Vel.Unit())
		s.mixer.PlayAt(either(s.random.IntN(5) == 0, sound.Ricochet, sound.Impact), at)
	}
}

func (s *Scene) drawBullet(b rules.Bullet, f flight, now float64) {
	// A bullet is fired from the shoulder, so at first it is inside its gun.
	begin, end := float64(b.Born)+figure.Guns[b.Weapon].Muzzle/max(b.Vel.Len(), 1), cmp.Or(f.struck, b.End())
	if rules.Weapons[b.Weapon].Blast > 0 && begin <= now && now < end {
		at := f.at(b, now)
		s.particles.Trail(at, geom.Vec2{}, 2*s.ticks)
		s.pen.Art(figure.Shell, s.camera.Toward(at, at.Add(b.At(now).Sub(b.At(now-1)))), 1)
	}
	look := attacks[b.Weapon]
	if from, to := max(now-look.tracer, begin), min(now, end); from < to {
		particle.DrawTracer(s.pen, s.camera.Matrix, f.at(b, from), f.at(b, to), look.width)
	}
}
