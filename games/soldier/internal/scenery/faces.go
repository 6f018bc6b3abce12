package scenery

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// face is a triangle as it is drawn.
type face struct {
	points [3]geom.Vec2 // from the top down
	colors [3][4]float64
	grain  int64 // how strongly the stone texture shows, in 256ths
	lo, hi geom.Vec2
}

func newFace(points [3]geom.Vec2, colors [3]color.NRGBA, grain int64) face {
	order := []int{0, 1, 2}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(points[a].Y, points[b].Y) })
	f := face{grain: grain}
	for i, from := range order {
		c := colors[from]
		f.points[i], f.colors[i] = points[from], [4]float64{float64(c.R), float64(c.G), float64(c.B), float64(c.A)}
	}
	f.lo = geom.V2(min(points[0].X, points[1].X, points[2].X), f.points[0].Y)
	f.hi = geom.V2(max(points[0].X, points[1].X, points[2].X), f.points[2].Y)
	return f
}

// dress turns a map into faces, in drawing order. It textures the terrain, and lights the edges that are in the open.
func dress(m *arena.Map) []face {
	var faces []face
	grade := gradeFor(m)
	for _, t := range m.Triangles {
		if area(t) < 0.01 {
			continue
		}
		for i, c := range t.Colors {
			t.Colors[i] = grade.apply(c, t.Kind)
		}
		faces = append(faces, newFace(t.Points, t.Colors, grainOf(t.Kind)))
	}
	for _, e := range outerEdges(m) {
		faces = appendRims(faces, m, e)
	}
	return faces
}

// edge is a side of a triangle, which lies clockwise of it.
type edge struct{ a, b geom.Vec2 }

// outerEdges returns the sides of solid triangles that no neighbour shares.
func outerEdges(m *arena.Map) []edge {
	var edges []edge
	exists := map[edge]bool{}
	for _, t := range m.Triangles {
		if !t.Kind.StopsSoldiers() || !t.Kind.StopsBullets() || hidden(t) {
			continue
		}
		p := t.Points
		if p[1].Sub(p[0]).Cross(p[2].Sub(p[0])) < 0 {
			p[1], p[2] = p[2], p[1]
		}
		for i := range p {
			e := edge{p[i], p[(i+1)%3]}
			edges, exists[e] = append(edges, e), true
		}
	}
	return slices.DeleteFunc(edges, func(e edge) bool { return exists[edge{e.b, e.a}] })
}

func area(t arena.Triangle) float64 {
	return math.Abs(t.Points[1].Sub(t.Points[0]).Cross(t.Points[2].Sub(t.Points[0]))) / 2
}

func hidden(t arena.Triangle) bool { return max(t.Colors[0].A, t.Colors[1].A, t.Colors[2].A) < 64 }

func grainOf(k arena.Kind) int64 {
	switch {
	case k.StopsSoldiers():
		return 256
	case k == arena.Background || k == arena.BackgroundEdge:
		return 170
	}
	return 0
}

// appendRims adds a rim for each stretch of an edge that no other terrain covers.
func appendRims(faces []face, m *arena.Map, e edge) []face {
	const probeStep, probeOut = 4, 0.75
	out := e.a.Sub(e.b).Perp().Unit()
	start, steps := 0.0, math.Ceil(e.a.Dist(e.b)/probeStep)
	for step := 0.0; step <= steps; step++ {
		if step < steps && m.Fits(arena.Point, e.a.Lerp(e.b, (step+0.5)/steps).Add(out.Scale(probeOut))) {
			continue
		}
		if step > start {
			faces = appendRim(faces, e.a.Lerp(e.b, start/steps), e.a.Lerp(e.b, step/steps), out)
		}
		start = step + 1
	}
	return faces
}

// appendRim lights a floor, and shades a wall or a ceiling, so that what can be stood on is plain on any map.
func appendRim(faces []face, a, b, out geom.Vec2) []face {
	outer, depth := paint.Fade(paint.Ink, 0.5), 2.5
	if out.Y < -0.45 {
		outer = paint.Fade(paint.RGB(0xfff0c8), 0.5)
	}
	inner, in := paint.Fade(outer, 0), out.Scale(-depth)
	return append(faces,
		newFace([3]geom.Vec2{a, b, b.Add(in)}, [3]color.NRGBA{outer, outer, inner}, 0),
		newFace([3]geom.Vec2{a, b.Add(in), a.Add(in)}, [3]color.NRGBA{outer, inner, inner}, 0))
}
