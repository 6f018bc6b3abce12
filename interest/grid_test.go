package interest_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/interest"
)

var nan, inf = math.NaN(), math.Inf(1)

// randomShapes is seeded chance for shapes. Each method's result is within a reach of the origin along every axis.
type randomShapes struct{ *rand.Rand }

func newRandomShapes() randomShapes { return randomShapes{rand.New(rand.NewPCG(1, 2))} }

func (d randomShapes) number(reach float64) float64 { return (2*d.Float64() - 1) * reach }
func (d randomShapes) vec2(reach float64) geom.Vec2 { return geom.V2(d.number(reach), d.number(reach)) }
func (d randomShapes) vec3(reach float64) geom.Vec3 {
	return geom.V3(d.number(reach), d.number(reach), d.number(reach))
}

func several[T any](count int, one func() T) []T {
	all := make([]T, count)
	for i := range all {
		all[i] = one()
	}
	return all
}

func fill(g *interest.Grid[int], points []geom.Vec2) {
	g.Reset()
	for i, at := range points {
		g.Add(i, at)
	}
}

func scan(found []int, points []geom.Vec2, centre geom.Vec2, radius float64) []int {
	for i, at := range points {
		if at.Sub(centre).LenSq() <= radius*radius {
			found = append(found, i)
		}
	}
	return found
}

func near(found []int, g *interest.Grid[int], centre geom.Vec2, radius float64) []int {
	for i := range g.Near(centre, radius) {
		found = append(found, i)
	}
	return found
}

func TestGridFindsWhatAScanFinds(t *testing.T) {
	d := newRandomShapes()
	var g interest.Grid[int]
	for _, layout := range []struct {
		name  string
		point func() geom.Vec2
	}{
		{"even", func() geom.Vec2 { return d.vec2(100) }},
		{"lattice", func() geom.Vec2 { return geom.V2(float64(d.IntN(20)), float64(d.IntN(20))) }},
		{"row", func() geom.Vec2 { return geom.V2(d.number(100), 7) }},
		{"column", func() geom.Vec2 { return geom.V2(d.number(1e-9), d.number(100)) }},
		{"heap", func() geom.Vec2 { return geom.V2(3, 4) }},
		{"far off", func() geom.Vec2 { return d.vec2(100).Add(geom.V2(1e15, -1e15)) }},
		{"every scale", func() geom.Vec2 { return d.vec2(math.Pow(10, d.number(150))) }},
	} {
		for _, count := range []int{1, 2, 5, 1000, 37} {
			points := several(count, layout.point)
			fill(&g, points)
			for range 100 {
				centre := layout.point()
				for _, radius := range []float64{0, 5, centre.Dist(points[d.IntN(count)]), inf} {
					got := near(nil, &g, centre, radius)
					slices.Sort(got)
					if !slices.Equal(got, scan(nil, points, centre, radius)) {
						t.Fatalf("%s of %d: within %v of %v, found %v", layout.name, count, radius, centre, got)
					}
				}
			}
		}
	}
}

func TestGridFindsNothingForNonsense(t *testing.T) {
	var g interest.Grid[int]
	if found := near(nil, &g, geom.Vec2{}, inf); found != nil {
		t.Errorf("an empty grid has %v", found)
	}
	fill(&g, []geom.Vec2{{X: nan}, {Y: inf}, {X: 1e308}, {X: -1e308}, {X: 1}})
	if found := near(nil, &g, geom.Vec2{}, 2); g.Len() != 3 || !slices.Equal(found, []int{4}) {
		t.Errorf("kept %d points, and found %v", g.Len(), found)
	}
	for _, q := range [][2]float64{{nan, 2}, {inf, 2}, {-inf, 2}, {0, nan}, {0, -2}} {
		if found := near(nil, &g, geom.V2(q[0], 0), q[1]); found != nil {
			t.Errorf("within %v of %v, found %v", q[1], q[0], found)
		}
	}
}

func TestGridTakesPointsAfterAQueryAndStopsAtABreak(t *testing.T) {
	var g interest.Grid[int]
	for i := range 20 {
		at := geom.V2(float64(i), float64(i*i))
		g.Add(i, at)
		if found := near(nil, &g, at, 0); !slices.Equal(found, []int{i}) {
			t.Fatalf("after adding %d, found %v", i, found)
		}
	}
	for key, at := range g.Near(geom.Vec2{}, inf) {
		if at.X != float64(key) {
			t.Errorf("point %d is at %v", key, at)
		}
		break
	}
}

func TestRefillsAndQueriesAllocateNothing(t *testing.T) {
	d := newRandomShapes()
	var g interest.Grid[int]
	points, found := several(1000, func() geom.Vec2 { return d.vec2(100) }), make([]int, 1000)
	walls, flat := build(t, d.triangles(1000, 100, 10)), build2D(t, d.segments(100))
	if n := testing.AllocsPerRun(20, func() {
		points[0] = d.vec2(1000)
		fill(&g, points)
		near(found[:0], &g, d.vec2(100), 30)
		view := d.camera().frustum()
		view.Sees(d.vec3(10), 1)
		walls.Clear(d.vec3(100), d.vec3(100))
		flat.Clear(d.vec2(100), d.vec2(100))
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// BenchmarkNear finds about 100 of 10,000 points.
func BenchmarkNear(b *testing.B) {
	d := newRandomShapes()
	var g interest.Grid[int]
	points, found := several(10_000, func() geom.Vec2 { return d.vec2(886) }), make([]int, 10_000)
	fill(&g, points)
	b.Run("refill", func(b *testing.B) {
		for b.Loop() {
			fill(&g, points)
			near(found[:0], &g, geom.Vec2{}, 0)
		}
	})
	b.Run("grid", func(b *testing.B) {
		for b.Loop() {
			near(found[:0], &g, d.vec2(786), 100)
		}
	})
	b.Run("scan", func(b *testing.B) {
		for b.Loop() {
			scan(found[:0], points, d.vec2(786), 100)
		}
	})
}
