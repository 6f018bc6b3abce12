package bot

import (
	"math"

	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const (
	pace         = 0.65 * rules.WalkSpeed
	circlingPace = 0.5
	acceleration = 8.0
	turnRate     = 3.0 // radians a second
	elbowRoom    = 0.9
)

// walk keeps the bot facing its foe, at the distance that its act calls for.
func (t *turn) walk() {
	var want geom.Vec3
	if t.Foe != 0 {
		off := geom.WrapAngle(rules.Yaw(t.toFoe()) - t.yaw)
		t.yaw += geom.Clamp(off, -turnRate*t.dt, turnRate*t.dt)
	}
	if t.fighting() {
		want = toward(geom.Vec3{}, t.footwork().Add(t.jostle()), pace)
	}
	t.Vel = toward(t.Vel, want, acceleration*t.dt)
	t.head = t.head.Add(rules.Walk(t.head, t.Vel.Scale(t.dt)))
}

func (t *turn) footwork() geom.Vec3 {
	if way, blocked := detour(rules.Level(t.head), t.toFoe()); blocked {
		return way.Scale(pace)
	}
	ahead, distance := t.toFoe().Unit(), t.toFoe().Len()
	if t.Act != guarding && t.Act != recovering {
		return ahead.Scale(4 * (distance - measure))
	}
	sideways := geom.V3(-ahead.Z, 0, ahead.X).Scale(circlingPace)
	if t.Clockwise {
		sideways = sideways.Scale(-1)
	}
	// It gives ground slowly, or nobody could ever close with it.
	return ahead.Scale(max(3*(distance-wide), -circlingPace)).Add(sideways)
}

// jostle steers away from others who are too close.
func (t *turn) jostle() (away geom.Vec3) {
	w := t.view.World
	for id, f := range w.Fighters.All() {
		if seen, ok := w.Poses.Drawn(id); ok && id != t.view.Me && f.Health > 0 {
			gap := rules.Level(t.head.Sub(seen.Head.Pos))
			away = away.Add(gap.Unit().Scale(4 * max(elbowRoom-gap.Len(), 0)))
		}
	}
	return away
}

// detour returns the direction that skirts the nearest pillar on a straight path, if there is one.
func detour(from, path geom.Vec3) (way geom.Vec3, blocked bool) {
	const inTheWay, skirt = rules.PillarRadius + 0.25, rules.PillarRadius + 0.5
	ahead, nearest := path.Unit(), path.Len()
	for _, pillar := range rules.Pillars {
		to := pillar.Sub(from)
		along, aside := to.Dot(ahead), to.Cross(ahead).Y
		if along <= 0 || along >= nearest || math.Abs(aside) >= inTheWay {
			continue
		}
		tangent := geom.Atan2(skirt, math.Sqrt(max(to.LenSq()-skirt*skirt, 0)))
		way = geom.AxisAngle(geom.V3(0, 1, 0), math.Copysign(tangent, aside)).Rotate(to.Unit())
		nearest, blocked = along, true
	}
	return way, blocked
}
