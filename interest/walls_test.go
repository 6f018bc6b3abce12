package interest_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/interest"
)

func (d randomShapes) triangles(count int, reach, size float64) [][3]geom.Vec3 {
	return several(count, func() [3]geom.Vec3 {
		at := d.vec3(reach)
		return [3]geom.Vec3{at, at.Add(d.vec3(size)), at.Add(d.vec3(size))}
	})
}

func (d randomShapes) segments(count int) [][2]geom.Vec2 {
	return several(count, func() [2]geom.Vec2 {
		at := d.vec2(100)
		return [2]geom.Vec2{at, at.Add(d.vec2(10))}
	})
}

func build(t testing.TB, triangles [][3]geom.Vec3) *interest.Walls {
	t.Helper()
	w, err := interest.NewWalls(triangles)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func build2D(t testing.TB, segments [][2]geom.Vec2) *interest.Walls2D {
	t.Helper()
	w, err := interest.NewWalls2D(segments)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// blocked tries every triangle, by the signs of volumes.
func blocked(triangles [][3]geom.Vec3, p, q geom.Vec3) bool {
	above := func(a, b, c, d geom.Vec3) bool { return b.Sub(a).Cross(c.Sub(a)).Dot(d.Sub(a)) > 0 }
	return slices.ContainsFunc(triangles, func(t [3]geom.Vec3) bool {
		a, b, c := t[0], t[1], t[2]
		return above(a, b, c, p) != above(a, b, c, q) &&
			above(p, q, a, b) == above(p, q, b, c) && above(p, q, a, b) == above(p, q, c, a)
	})
}

func TestWallsAgreeWithTryingEveryTriangle(t *testing.T) {
	d, answers := newRandomShapes(), map[bool]int{}
	for _, count := range []int{0, 1, 4, 5, 100, 1000} {
		triangles := d.triangles(count, 100, 30)
		walls := build(t, triangles)
		for range 1000 {
			p, q := d.vec3(100), d.vec3(100)
			for _, q := range []geom.Vec3{q, {X: q.X, Y: p.Y, Z: p.Z}, {X: p.X, Y: q.Y, Z: p.Z}, {X: p.X, Y: p.Y, Z: q.Z}} {
				got := walls.Clear(p, q)
				answers[got]++
				if got == blocked(triangles, p, q) {
					t.Fatalf("among %d triangles, Clear(%v, %v) = %v", count, p, q, got)
				}
			}
		}
	}
	if min(answers[true], answers[false]) < 1000 {
		t.Errorf("the answers were lopsided: %v", answers)
	}
}

func TestFlatWallsAgreeWithTryingEverySegment(t *testing.T) {
	d := newRandomShapes()
	segments := d.segments(100)
	walls := build2D(t, segments)
	left := func(a, b, c geom.Vec2) bool { return b.Sub(a).Cross(c.Sub(a)) > 0 }
	for range 10_000 {
		p, q := d.vec2(100), d.vec2(100)
		if got := walls.Clear(p, q); got == slices.ContainsFunc(segments, func(s [2]geom.Vec2) bool {
			return left(p, q, s[0]) != left(p, q, s[1]) && left(s[0], s[1], p) != left(s[0], s[1], q)
		}) {
			t.Fatalf("Clear(%v, %v) = %v", p, q, got)
		}
	}
}

// room returns a closed cube from -4 to 4, tiled with triangles, and then moved.
func room(move func(geom.Vec3) geom.Vec3) (triangles [][3]geom.Vec3) {
	for face := range 6 {
		at := func(u, v int) geom.Vec3 {
			var p [3]float64
			p[face%3], p[(face+1)%3], p[(face+2)%3] = float64(face/3*8-4), float64(u), float64(v)
			return move(geom.V3(p[0], p[1], p[2]))
		}
		for tile := range 64 {
			u, v := tile%8-4, tile/8-4
			a, b := at(u, v), at(u+1, v+1)
			triangles = append(triangles, [3]geom.Vec3{a, b, at(u+1, v)}, [3]geom.Vec3{a, b, at(u, v+1)})
		}
	}
	return triangles
}

func TestNoSightLeaksThroughTheSeamsOfARoom(t *testing.T) {
	d := newRandomShapes()
	for i, move := range []func(geom.Vec3) geom.Vec3{
		func(p geom.Vec3) geom.Vec3 { return p },
		func(p geom.Vec3) geom.Vec3 { return p.Scale(0.1).Add(geom.V3(1e6, 0.3, -7)) },
		geom.AxisAngle(d.vec3(1), 1).Rotate,
	} {
		triangles := room(move)
		walls := build(t, triangles)
		for _, tri := range triangles {
			// Whole coordinates give lines that run exactly along an axis, and exactly through a corner.
			whole := geom.V3(float64(d.IntN(7)-3), float64(d.IntN(7)-3), float64(d.IntN(7)-3))
			for _, eye := range []geom.Vec3{move(geom.Vec3{}), move(whole), move(d.vec3(3))} {
				for _, seam := range []geom.Vec3{tri[0], tri[0].Lerp(tri[1], d.Float64()), tri[0].Lerp(tri[2], d.Float64())} {
					if out := eye.Lerp(seam, 2); walls.Clear(eye, out) || walls.Clear(out, eye) {
						t.Fatalf("room %d leaks between %v and %v", i, eye, out)
					}
					if in := eye.Lerp(seam, 0.999); !walls.Clear(eye, in) {
						t.Fatalf("room %d has a wall between %v and %v", i, eye, in)
					}
				}
			}
		}
	}
}

func TestNoSightLeaksThroughTheCornersOfAFlatRoom(t *testing.T) {
	d, ring := newRandomShapes(), make([][2]geom.Vec2, 100)
	for i := range ring {
		corner := geom.Polar(2*math.Pi*float64(i)/100, 10)
		ring[i][0], ring[(i+1)%100][1] = corner, corner
	}
	walls := build2D(t, ring)
	for i := range 10_000 {
		if eye := d.vec2(5); walls.Clear(eye, eye.Lerp(ring[i%100][0], 2)) {
			t.Fatalf("corner %d leaks from %v", i%100, eye)
		}
	}
}

func TestWallsTakeAwkwardTriangles(t *testing.T) {
	wall := [3]geom.Vec3{{X: -1, Y: -1}, {X: 1, Y: -1}, {Y: 2}}
	var shrinking [][3]geom.Vec3
	for size := 1e15; size > 0; size /= 2 {
		shrinking = append(shrinking, [3]geom.Vec3{{X: size}, {X: size, Y: size}, {X: size, Z: size}})
	}
	for name, c := range map[string]struct {
		triangles [][3]geom.Vec3
		clear     bool
	}{
		"points and lines": {[][3]geom.Vec3{{}, {{X: -1}, {X: 1}, {X: 1}}, {{X: -1}, {}, {X: 1}},
			{{Z: -1}, {}, {Z: 1}}}, true},
		"ever smaller":         {append(shrinking, wall), false},
		"a million in a place": {slices.Repeat([][3]geom.Vec3{wall}, 1e6), false},
	} {
		walls := build(t, c.triangles)
		if got := walls.Clear(geom.V3(0, 0, -1), geom.V3(0, 0, 1)); got != c.clear {
			t.Errorf("%s: Clear = %v", name, got)
		}
		if !walls.Clear(geom.V3(-2, 0, -1), geom.V3(-2, 0, 1)) || !walls.Clear(geom.Vec3{}, geom.Vec3{}) {
			t.Errorf("%s: a line beside them, or of no length, is blocked", name)
		}
	}
}

func TestWallsRefuseNonsense(t *testing.T) {
	for _, x := range []float64{nan, inf, -1e16} {
		_, err := interest.NewWalls([][3]geom.Vec3{{}, {2: {Z: x}}})
		_, err2D := interest.NewWalls2D([][2]geom.Vec2{{}, {1: {Y: x}}})
		for _, err := range []error{err, err2D} {
			if err == nil || !strings.HasPrefix(err.Error(), "wall 1 ") {
				t.Errorf("a corner at %v gave the error %v", x, err)
			}
		}
		if new(interest.Walls).Clear(geom.Vec3{}, geom.V3(x, 0, 0)) {
			t.Errorf("a line to %v is clear", x)
		}
	}
}

// BenchmarkClear looks a tenth of the way across 100,000 triangles.
func BenchmarkClear(b *testing.B) {
	d := newRandomShapes()
	triangles := d.triangles(100_000, 1000, 30)
	walls := build(b, triangles)
	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			build(b, triangles)
		}
	})
	b.Run("tree", func(b *testing.B) {
		for b.Loop() {
			from := d.vec3(800)
			walls.Clear(from, from.Add(d.vec3(200)))
		}
	})
	b.Run("scan", func(b *testing.B) {
		for b.Loop() {
			from := d.vec3(800)
			blocked(triangles, from, from.Add(d.vec3(200)))
		}
	})
}
