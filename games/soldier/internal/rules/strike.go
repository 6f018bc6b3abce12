package rules

import (
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// Zone is a part of the body.
type Zone uint8

// The zones, from the top.
const (
	Head Zone = iota
	Chest
	Legs
)

// zones are circles, placed by a share of the soldier's height. They are a little larger than the drawn body.
var zones = [...]struct{ height, radius, damage float64 }{
	Head:  {0.9, 4.5, 1.1},
	Chest: {0.55, 6, 0.95},
	Legs:  {0.2, 6, 0.85},
}

// Struck finds where a line first meets the soldier: at which share of its length, and in which zone.
func (s Soldier) Struck(from, to geom.Vec2) (share float64, zone Zone, ok bool) {
	for i, z := range zones {
		t, hit := geom.SegmentCircle(from, to, s.above(geom.Mul(z.height, s.Height())), z.radius)
		if hit && (!ok || t < share) {
			share, zone, ok = t, Zone(i), true
		}
	}
	return share, zone, ok
}

type strike struct {
	victim riposte.PlayerID
	share  float64
	zone   Zone
}

// strikeWithBullets tests this tick's stretch of each bullet's flight against what its shooter saw.
func strikeWithBullets(s *sim) {
	w := s.World
	for id, b := range w.Bullets.All() {
		weapon := &Weapons[b.Weapon]
		exploded := weapon.Blast > 0 && s.Tick == b.lastTick()
		if s.Tick <= b.Born || s.Tick > b.lastTick() || exploded {
			continue
		}
		shooter, from, to := w.Bullets.Owner(id), b.At(float64(s.Tick-1)), b.At(float64(s.Tick))
		hit, ok := firstStruck(s, shooter, b.Lag, from, to)
		if !ok {
			continue
		}
		w.Bullets.Remove(id)
		age := float64(s.Tick - b.Born)
		at, vel := from.Lerp(to, hit.share), b.aged(age).Sub(b.aged(age-1))
		w.hurt(s.Tick, wound{
			by: shooter, victim: hit.victim, cause: Cause(b.Weapon), at: at, head: hit.zone == Head,
			damage: int(weapon.Damage*vel.Len()*zones[hit.zone].damage) + 1, push: vel.Scale(0.1),
		})
		if weapon.Blast > 0 {
			detonate(s, shooter, Blast{Pos: at, Cause: Cause(b.Weapon)})
		}
	}
}

// firstStruck finds the first enemy on a line, as the shooter saw them.
func firstStruck(s *sim, shooter riposte.PlayerID, lag riposte.Lag, from, to geom.Vec2) (first strike, ok bool) {
	// Looking into the past costs more than this test of who could have been near.
	near := from.Dist(to) + geom.Mul(lag.Ticks()+4, maxSpeed)
	for id, live := range s.World.Soldiers.All() {
		if id == shooter || math.Abs(live.Pos.X-to.X) > near || math.Abs(live.Pos.Y-to.Y) > near {
			continue
		}
		seen, there := target(s, shooter, lag, id, &live)
		if !there {
			continue
		}
		if share, zone, hit := seen.Struck(from, to); hit && (!ok || share < first.share) {
			first, ok = strike{id, share, zone}, true
		}
	}
	return first, ok
}

// target returns a soldier as the shooter saw them, if the one seen is still alive. One who was out of the
// shooter's sight is taken where they are: there was no aim to honour, but a stray shot still hurts.
func target(s *sim, shooter riposte.PlayerID, lag riposte.Lag, id riposte.PlayerID, live *Soldier) (Soldier, bool) {
	if !live.Alive() {
		return Soldier{}, false
	}
	if seen, ok := s.World.Soldiers.SeenBy(shooter, lag, id); ok {
		return seen, seen.Life == live.Life
	}
	return *live, true
}
