package arena

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

// bevels are the normals of a soldier's outline, and the vertical ones, which blunt its two points.
var bevels = [...]geom.Vec2{
	{Y: -1}, {Y: 1}, {X: -1}, {X: 1},
	{X: diagonal, Y: -diagonal}, {X: -diagonal, Y: -diagonal}, {X: diagonal, Y: diagonal}, {X: -diagonal, Y: diagonal},
}

const diagonal = math.Sqrt2 / 2

// solid is a triangle grown by each shape's outline, so that a shape collides as a single point. It is convex: the
// space behind all of its planes.
type solid struct {
	min, max geom.Vec2 // of the triangle itself
	kind     Kind
	stops    shapeSet
	planes   [3 + len(bevels)]plane
}

type plane struct {
	normal geom.Vec2
	offset [shapes]float64
}

// height is how far p is in front of the plane.
func (pl *plane) height(s Shape, p geom.Vec2) float64 {
	return pl.normal.Dot(p) - pl.offset[s.outline()]
}

// newSolid reports false for a triangle that stops nothing or has no area.
func newSolid(t Triangle) (solid, bool) {
	a, b, c := t.Points[0], t.Points[1], t.Points[2]
	area := b.Sub(a).Cross(c.Sub(a))
	if t.Kind.stopped() == 0 || math.Abs(area) < 1e-3 {
		return solid{}, false
	}
	if area < 0 {
		b, c = c, b
	}
	s := solid{min: lower(a, lower(b, c)), max: upper(a, upper(b, c)), kind: t.Kind, stops: t.Kind.stopped()}
	for i, edge := range [...]geom.Vec2{b.Sub(a), c.Sub(b), a.Sub(c)} {
		s.planes[i].normal = geom.V2(edge.Y, -edge.X).Unit()
	}
	for i, n := range bevels {
		s.planes[3+i].normal = n
	}
	for i := range s.planes {
		pl := &s.planes[i]
		for shape, outline := range outlines {
			pl.offset[shape] = support(t.Points[:], pl.normal) + support(outline, pl.normal.Scale(-1))
		}
	}
	return s, true
}

// support is how far the points reach in a direction.
func support(points []geom.Vec2, dir geom.Vec2) float64 {
	reach := math.Inf(-1)
	for _, p := range points {
		reach = max(reach, p.Dot(dir))
	}
	return reach
}

// within reports whether p is less than gap outside the solid, and if so the shortest way out and p's height on it.
func (s *solid) within(shape Shape, p geom.Vec2, gap float64) (normal geom.Vec2, height float64, ok bool) {
	height = math.Inf(-1)
	for i := range s.planes {
		h := s.planes[i].height(shape, p)
		if h >= gap {
			return normal, h, false
		}
		if h > height {
			normal, height = s.planes[i].normal, h
		}
	}
	return normal, height, true
}

// sweep finds the share of a move at which it touches the solid.
func (s *solid) sweep(shape Shape, from, to geom.Vec2) (enter float64, normal geom.Vec2, hit bool) {
	enter, leave := -1.0, 1.0
	for i := range s.planes {
		pl := &s.planes[i]
		h0, h1 := pl.height(shape, from)-touch, pl.height(shape, to)-touch
		switch {
		case h0 > 0 && h1 > 0:
			return 0, normal, false
		case h0 > 0:
			if t := h0 / (h0 - h1); t > enter {
				enter, normal = t, pl.normal
			}
		case h1 > 0:
			leave = min(leave, h0/(h0-h1))
		}
	}
	if enter < 0 { // it began inside, and may move anywhere but deeper
		normal, _, _ = s.within(shape, from, math.Inf(1))
		return 0, normal, normal.Dot(to.Sub(from)) < -1e-9
	}
	return enter, normal, enter <= leave
}
