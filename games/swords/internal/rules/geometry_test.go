package rules

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// points are on a coarse grid, which makes parallel segments and mere points common.
var points = rapid.Custom(func(t *rapid.T) geom.Vec3 {
	half := func(name string) float64 { return float64(rapid.IntRange(-3, 3).Draw(t, name)) / 2 }
	return geom.V3(half("x"), half("y"), half("z"))
})

func TestNoPointsOfTwoSegmentsAreNearerThanTheNearest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, u := segment{points.Draw(t, "a"), points.Draw(t, "b")}, segment{points.Draw(t, "c"), points.Draw(t, "d")}
		least := math.Inf(1)
		for i := range 41 * 41 {
			least = min(least, s.a.Lerp(s.b, float64(i/41)/40).Dist(u.a.Lerp(u.b, float64(i%41)/40)))
		}
		if a, b := s.nearest(u); !(a.Dist(b) <= least+1e-9 && a.Dist(b) > least-0.13) {
			t.Fatalf("the nearest are %v apart, and a search finds %v", a.Dist(b), least)
		}
	})
}

func TestSweepFollowsTheArcBetweenDistantSamples(t *testing.T) {
	holding := func(yaw float64) vr.Body {
		b := vr.Standing(geom.Vec3{}, 0)
		b.Hands[vr.Right].Pose = vr.Pose{Pos: geom.V3(0, 1.65, -0.4), Rot: geom.AxisAngle(geom.V3(0, 1, 0), yaw)}
		return b
	}
	for distance, want := range map[float64]ContactKind{1.5: Flesh, 1.6: Nothing} {
		if got := Touch(holding(-1.2), holding(1.2), vr.Standing(geom.V3(0, 0, -distance), math.Pi)); got.Kind != want {
			t.Errorf("at %v m: %+v", distance, got)
		}
	}
}

func TestWalkingNeverEntersStone(t *testing.T) {
	for heading := range 360 {
		id := riposte.PlayerID(1 + heading%MaxPlayers)
		head, _ := Start(id)
		head.Y = EyeHeight
		step := geom.AxisAngle(geom.V3(0, 1, 0), float64(heading)*math.Pi/180).Rotate(geom.V3(0, 0, WalkSpeed/30))
		for range 150 {
			went := Walk(head, step)
			head = head.Add(went)
			if Clearance(head) < berth-1e-9 || went.Len() > 1.01*step.Len() {
				t.Fatalf("heading %d: a step of %v led to %v", heading, went, head)
			}
		}
	}
}

func TestStartsAreApartAndFaceTheCentre(t *testing.T) {
	for id := riposte.PlayerID(1); id <= MaxPlayers; id++ {
		floor, yaw := Start(id)
		if ahead := vr.Standing(floor, yaw).Head.Point(geom.V3(0, 0, -startRing)); Level(ahead).Len() > 1e-9 {
			t.Errorf("player %d looks at %v", id, ahead)
		}
		for other := id + 1; other <= MaxPlayers; other++ {
			if theirs, _ := Start(other); theirs.Dist(floor) < 1.9 {
				t.Errorf("players %d and %d start %v m apart", id, other, theirs.Dist(floor))
			}
		}
	}
}
