package interest

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

// sightline is a segment, made ready for tests against many boxes and triangles.
type sightline struct {
	from, along vector
	perUnit     vector // the share of the segment that it takes to move by 1 along each axis
	pad         float64

	// Triangles are tested in a sheared space, in which the segment runs straight along the axis z.
	x, y, z        int
	shearX, shearY float64
}

func (s *sightline) aim(from, to geom.Vec3) {
	s.from = vector{from.X, from.Y, from.Z}
	s.along = sub(vector{to.X, to.Y, to.Z}, s.from)
	s.perUnit = vector{1 / s.along[0], 1 / s.along[1], 1 / s.along[2]}
	s.z = longest(s.along)
	s.x, s.y = (s.z+1)%3, (s.z+2)%3
	s.shearX, s.shearY = s.along[s.x]/s.along[s.z], s.along[s.y]/s.along[s.z]
	s.pad = geom.Mul(margin, math.Abs(s.from[longest(s.from)])+math.Abs(s.along[s.z]))
}

// enters reports whether the segment meets a box, erring toward yes.
func (s *sightline) enters(b *box) bool {
	first, last := 0.0, 1.0
	for axis := range 3 {
		in := (b.low[axis] - s.from[axis] - s.pad) * s.perUnit[axis]
		out := (b.high[axis] - s.from[axis] + s.pad) * s.perUnit[axis]
		if s.perUnit[axis] < 0 {
			in, out = out, in
		}
		// A segment that lies in a face of the box gives NaN, which these comparisons skip and min and max would not.
		if in > first {
			first = in
		}
		if out < last {
			last = out
		}
	}
	return first <= last
}

// crosses is the test of Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013). Two triangles work out
// the same number for the edge that they share, so the segment cannot pass outside both.
func (s *sightline) crosses(t *triangle) bool {
	a, depthA := s.project(&t[0])
	b, depthB := s.project(&t[1])
	c, depthC := s.project(&t[2])
	u, v, w := b.Cross(c), c.Cross(a), a.Cross(b)
	if (u < 0 || v < 0 || w < 0) && (u > 0 || v > 0 || w > 0) {
		return false
	}
	// A triangle that is seen edge on gives NaN, and so does a segment of no length.
	share := geom.V3(u, v, w).Dot(geom.V3(depthA, depthB, depthC)) / (u + v + w) / s.along[s.z]
	return share > 0 && share < 1
}

// project returns where a point is as seen along the segment, which passes through the origin.
func (s *sightline) project(p *vector) (at geom.Vec2, depth float64) {
	depth = p[s.z] - s.from[s.z]
	at.X = p[s.x] - s.from[s.x] - geom.Mul(s.shearX, depth)
	at.Y = p[s.y] - s.from[s.y] - geom.Mul(s.shearY, depth)
	return at, depth
}

func sub(a, b vector) vector { return vector{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

// longest returns the axis along which a vector reaches furthest.
func longest(v vector) (axis int) {
	for i := 1; i < len(v); i++ {
		if math.Abs(v[i]) > math.Abs(v[axis]) {
			axis = i
		}
	}
	return axis
}
