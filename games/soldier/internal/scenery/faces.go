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
	for _, t := range m.Triangles {
		if t.Kind.StopsSoldiers() && t.Kind.StopsBullets() && area(t) >= 1 && !hidden(t) {
			faces = appendRims(faces, m, t)
		}
	}
	return faces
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

// appendRims adds a rim for each stretch of a triangle's edges that no other terrain covers.
func appendRims(faces []face, m *arena.Map, t arena.Triangle) []face {
	const probeStep, probeOut = 4, 1.5
	for i, a := range t.Points {
		b, opposite := t.Points[(i+1)%3], t.Points[(i+2)%3]
		out := b.Sub(a).Perp().Unit()
		if out.Dot(opposite.Sub(a)) > 0 {
			out = out.Scale(-1)
		}
		steps := math.Ceil(a.Dist(b) / probeStep)
		start := 0.0
		for step := 0.0; step <= steps; step++ {
			if step < steps && m.Fits(arena.Point, a.Lerp(b, (step+0.5)/steps).Add(out.Scale(probeOut))) {
				continue
			}
			if step > start {
				faces = appendRim(faces, a.Lerp(b, start/steps), a.Lerp(b, step/steps), out)
			}
			start = step + 1
		}
	}
	return faces
}

// appendRim lights a floor, and shades a wall or a ceiling, so that what can be stood on is plain on any map.
func appendRim(faces []face, a, b, out geom.Vec2) []face {
	edge, depth := paint.Fade(paint.Ink, 0.5), 2.5
	if out.Y < -0.45 {
		edge = paint.Fade(paint.RGB(0xfff0c8), 0.5)
	}
	inner, in := paint.Fade(edge, 0), out.Scale(-depth)
	return append(faces,
		newFace([3]geom.Vec2{a, b, b.Add(in)}, [3]color.NRGBA{edge, edge, inner}, 0),
		newFace([3]geom.Vec2{a, b.Add(in), a.Add(in)}, [3]color.NRGBA{edge, inner, inner}, 0))
}
