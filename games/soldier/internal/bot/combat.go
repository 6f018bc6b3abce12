package bot

import (
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// sightX and sightY are about what a person's screen shows.
const sightX, sightY = 480, 300

// watch returns the enemy that the bot has its eyes on. It looks around only a few times a second.
func (t *turn) watch() (rules.Soldier, bool) {
	if t.now >= t.Look {
		t.Look = t.after(8, 14)
		t.Error = geom.Mul(t.random.Float64()-0.5, 2*t.aimError)
		if id := t.spotEnemy(); id != t.Target {
			t.Target, t.React, t.Drift = id, t.after(t.reaction, 2*t.reaction), geom.Vec2{}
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
		if !t.isEnemy(id, &s) || math.Abs(to.X) > sightX || math.Abs(to.Y) > sightY {
			continue
		}
		d := to.Len()
		if id == t.Target {
			d /= 2
		}
		if d < least && t.clearShot(s.Shoulder()) {
			nearest, least = id, d
		}
	}
	return nearest
}

func (t *turn) clearShot(to geom.Vec2) bool {
	return t.terrain.Clear(arena.Point.Of(uint8(t.self.Team), false), t.self.Shoulder(), to)
}

func (t *turn) attack(in *rules.Input, enemy rules.Soldier) {
	weapon := &rules.Weapons[t.self.Weapon]
	t.Drift = t.Drift.Lerp(enemy.Vel, t.uptake)
	distance, want := enemy.Pos.Dist(t.self.Pos), t.lead(enemy.Chest(), weapon.Speed)+t.Error
	if t.now < t.React+riposte.Tick(2*t.reaction) {
		want += t.Error
	}
	onTarget := t.turnTo(in, want)
	if t.now < t.React || t.now < enemy.Shielded {
		return
	}
	t.draw(in, t.needsSecondary(distance))
	// Letting go of a weapon that is winding up would start it again.
	in.Fire = (onTarget || t.self.Winding != 0) && distance < reach(t.self.Weapon) && t.outOfBlast(in.Aim, distance)
	if onTarget && t.self.Winding == 0 {
		t.lob(in, enemy.Pos.Sub(t.self.Pos))
	}
}

// outOfBlast reports whether a shot would burst far enough away.
func (t *turn) outOfBlast(aim, distance float64) bool {
	room := rules.Weapons[t.self.Weapon].Blast * blastMargin
	return room == 0 || distance > room && t.clearShot(t.self.Shoulder().Add(geom.Polar(aim, room)))
}

// lob now and then throws a grenade at an enemy who is a throw away: the farther, the higher.
func (t *turn) lob(in *rules.Input, to geom.Vec2) {
	distance := to.Len()
	if t.self.Grenades == 0 || distance < 110 || distance > 240 || to.Y < -40 || !t.oneIn(t.lobOdds) {
		return
	}
	if aim := geom.V2(to.X, to.Y-distance*distance/750).Angle(); t.clearShot(t.self.Shoulder().Add(geom.Polar(aim, 90))) {
		in.Throw, in.Fire, in.Aim = true, false, aim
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
	t.draw(in, false)
	in.Reload = !in.Swap && t.self.Reloaded == 0 && 2*t.self.Ammo[t.self.Weapon] < rules.Weapons[t.self.Weapon].Ammo
}

// turnTo swings the aim toward an angle, and reports whether it got there.
func (t *turn) turnTo(in *rules.Input, angle float64) bool {
	off := geom.WrapAngle(angle - t.Last.Aim)
	in.Aim = geom.WrapAngle(t.Last.Aim + geom.Clamp(off, -t.turnRate, t.turnRate))
	return math.Abs(off) <= t.turnRate
}
