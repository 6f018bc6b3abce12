package rules

import (
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// The arena is a round court about the origin, with a ring of pillars that stand from the floor to the wall's height.
const (
	ArenaRadius  = 7.0
	WallHeight   = 4.0
	PillarCount  = 4
	PillarRadius = 0.45
	// PillarRing is how far the pillars' axes are from the centre. They stand on the diagonals.
	PillarRing = 4.2

	// WalkSpeed is the fastest that the stick moves a player, in metres a second.
	WalkSpeed = vr.DefaultWalkSpeed
	// EyeHeight is for players who have no headset to measure it.
	EyeHeight = 1.65

	// berth is how far a walking player keeps their head from stone.
	berth     = 0.3
	startRing = 2.5

	ceiling, cellar = 3.0, -0.3
)

const diagonal = PillarRing / math.Sqrt2

// Pillars are the feet of the pillars' axes.
var Pillars = [PillarCount]geom.Vec3{
	{X: diagonal, Z: diagonal}, {X: -diagonal, Z: diagonal}, {X: -diagonal, Z: -diagonal}, {X: diagonal, Z: -diagonal},
}

// Level returns v without its height.
func Level(v geom.Vec3) geom.Vec3 { return geom.V3(v.X, 0, v.Z) }

// Yaw returns the turn about the vertical that points the -z axis along a direction.
func Yaw(along geom.Vec3) float64 { return geom.Atan2(-along.X, -along.Z) }

// Start returns the point of the floor at which a player begins each round, and the yaw that faces the centre from
// there. The first two seats face each other along the z axis, from +z and -z.
func Start(id riposte.PlayerID) (floor geom.Vec3, yaw float64) {
	eighths := [MaxPlayers]float64{0, 4, 2, 6, 1, 5, 3, 7}
	yaw = eighths[max(id.Seat(), 0)%MaxPlayers] * math.Pi / 4
	return geom.V3(geom.Sin(yaw), 0, geom.Cos(yaw)).Scale(startRing), geom.WrapAngle(yaw)
}

// Clearance returns the distance from a point to the nearest stone, which is negative inside it. So that nobody flies
// or burrows out of reach, what is above any raised hand or well below the floor counts as stone too.
func Clearance(p geom.Vec3) float64 {
	foot := Level(p)
	least := min(ArenaRadius-foot.Len(), ceiling-p.Y, p.Y-cellar)
	for _, pillar := range Pillars {
		least = min(least, foot.Dist(pillar)-PillarRadius)
	}
	return least
}

// Walk returns how much of a short, level step a head can take. It slides along pillars and the wall.
func Walk(head, step geom.Vec3) geom.Vec3 {
	from := Level(head)
	to := from.Add(Level(step))
	// A head that has leant nearer than the berth is not pushed back, which would be felt in a headset.
	for _, pillar := range Pillars {
		if least := min(PillarRadius+berth, from.Dist(pillar)); to.Dist(pillar) < least {
			to = pillar.Add(to.Sub(pillar).Unit().Scale(least))
		}
	}
	if most := max(ArenaRadius-berth, from.Len()); to.Len() > most {
		to = to.Unit().Scale(most)
	}
	return to.Sub(from)
}

// Screened reports whether a pillar stands between two points.
func Screened(a, b geom.Vec3) bool {
	for _, pillar := range Pillars {
		if _, hit := geom.SegmentCircle(plan(a), plan(b), plan(pillar), PillarRadius); hit {
			return true
		}
	}
	return false
}

func plan(v geom.Vec3) geom.Vec2 { return geom.V2(v.X, v.Z) }
