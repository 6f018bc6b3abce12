package bot

import (
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// What makes a bot beatable.
const (
	sightX, sightY           = 480, 300 // about what a person's screen shows
	minReaction, maxReaction = 16, 32   // ticks from seeing an enemy to shooting
	aimError                 = 0.1      // radians, either way; twice that at first sight
	turnRate                 = 0.16     // radians a tick
	uptake                   = 0.1      // the share of a target's change of course that it takes in each tick
)

// watch returns the enemy that the bot has its eyes on. It looks around only a few times a second.
func (t *turn) watch() (rules.Soldier, bool) {
	if t.now >= t.Look {
		t.Look = t.after(8, 14)
		t.Error = geom.Mul(t.random.Float64()-0.5, 2*aimError)
		if id := t.spotEnemy(); id != t.Target {
			t.Target, t.React, t.Drift = id, t.after(minReaction, maxReaction), geom.Vec2{}
		}
	}
	if t.Target == 0 {
		return rules.Soldier{}, false
	}
	enemy, _ := t.world.Soldiers.Get(t.Target)
	return enemy, enemy.Alive()
}

// spotEnemy returns the nearest enemy in sight, with a preference for the present one, or 0.
func (t *turn) spotEnemy() (nearest riposte.PlayerID) {
	eye, least := t.self.Shoulder(), math.Inf(1)
	for id, s := range t.world.Soldiers.All() {
		to := s.Shoulder().Sub(eye)
		if id == t.me || !s.Alive() || math.Abs(to.X) > sightX || math.Abs(to.Y) > sightY {
			continue
		}
		d := to.Len()
		if id == t.Target {
			d /= 2
		}
		if d < least && t.terrain.Clear(arena.Point, eye, s.Shoulder()) {
			nearest, least = id, d
		}
	}
	return nearest
}

// reach is how far the weapon in hand is worth firing.
func (t *turn) reach() float64 {
	w := &rules.Weapons[t.self.Weapon]
	return min(w.Speed*28/(1+w.Spread/2), sightX)
}

func (t *turn) attack(in *rules.Input, enemy rules.Soldier) {
	weapon := &rules.Weapons[t.self.Weapon]
	t.Drift = t.Drift.Lerp(enemy.Vel, uptake)
	distance, want := enemy.Pos.Dist(t.self.Pos), t.lead(enemy.Chest(), weapon.Speed)+t.Error
	if t.now < t.React+maxReaction {
		want += t.Error
	}
	onTarget := t.turnTo(in, want)
	if t.now < t.React || t.now < enemy.Shielded || !onTarget {
		return
	}
	tooClose := distance < weapon.Blast*1.2
	in.Fire = distance < t.reach() && !tooClose
	if tooClose || weapon.Blast > 0 && t.self.Reloaded != 0 {
		in.Choose = uint8(rules.Pistols) + 1
	}
	if to := enemy.Pos.Sub(t.self.Pos); distance > 110 && distance < 240 && to.Y > -40 && t.oneIn(150) {
		// A lob: the farther, the higher.
		in.Throw, in.Fire, in.Aim = true, false, geom.V2(to.X, to.Y-distance*distance/750).Angle()
	}
}

// lead returns the aim at which a bullet meets the target, if the target keeps its course.
func (t *turn) lead(target geom.Vec2, speed float64) float64 {
	to, age := target.Sub(t.self.Shoulder()), 0.0
	var shot geom.Vec2
	for range 8 {
		carry, drop := rules.Arc(age)
		shot = to.Add(t.Drift.Scale(age)).Sub(t.self.Vel.Scale(rules.Inherited * carry)).Sub(geom.V2(0, drop))
		age = min(age+shot.Len()/speed-carry, rules.MaxFlight)
	}
	return shot.Angle()
}

// standBy looks where the bot is going, and gets its weapon ready.
func (t *turn) standBy(in *rules.Input) {
	in.Aim = t.Last.Aim
	if math.Abs(t.self.Vel.X) > 1 {
		t.turnTo(in, geom.V2(t.self.Vel.X, -0.01).Angle())
	}
	if t.self.Weapon != t.Favourite {
		in.Choose = uint8(t.Favourite) + 1
	}
	in.Reload = t.self.Reloaded == 0 && 2*t.self.Ammo[t.self.Weapon] < rules.Weapons[t.self.Weapon].Ammo
}

// turnTo swings the aim toward an angle, and reports whether it got there.
func (t *turn) turnTo(in *rules.Input, angle float64) bool {
	off := geom.WrapAngle(angle - t.Last.Aim)
	in.Aim = geom.WrapAngle(t.Last.Aim + geom.Clamp(off, -turnRate, turnRate))
	return math.Abs(off) <= turnRate
}
