package geom

import "math"

// Vec2 is a point or a direction in the plane. Angles are in radians, and grow from the x axis toward the y axis.
type Vec2 struct{ X, Y float64 }

// V2 returns the vector (x, y).
func V2(x, y float64) Vec2 { return Vec2{x, y} }

// Polar returns the vector with the given angle and length.
func Polar(angle, length float64) Vec2 { return Vec2{Cos(angle), Sin(angle)}.Scale(length) }

// Add returns v + w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{add(v.X, w.X), add(v.Y, w.Y)} }

// Sub returns v - w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{sub(v.X, w.X), sub(v.Y, w.Y)} }

// Scale returns v times s.
func (v Vec2) Scale(s float64) Vec2 { return Vec2{Mul(v.X, s), Mul(v.Y, s)} }

// Dot returns the dot product.
func (v Vec2) Dot(w Vec2) float64 { return add(v.X*w.X, v.Y*w.Y) }

// Cross returns the z of the cross product, which is positive when w is on the side of v.Perp().
func (v Vec2) Cross(w Vec2) float64 { return sub(v.X*w.Y, v.Y*w.X) }

// LenSq returns the square of the length.
func (v Vec2) LenSq() float64 { return v.Dot(v) }

// Len returns the length.
func (v Vec2) Len() float64 { return math.Sqrt(v.LenSq()) }

// Dist returns the distance from v to w.
func (v Vec2) Dist(w Vec2) float64 { return v.Sub(w).Len() }

// Unit returns v scaled to length 1, or zero if its length is zero or not finite.
func (v Vec2) Unit() Vec2 {
	n := v.Len()
	if n == 0 || !finite(n) {
		return Vec2{}
	}
	return Vec2{v.X / n, v.Y / n}
}

// Lerp returns v at t = 0, w at t = 1, and the straight line through them at any other t.
func (v Vec2) Lerp(w Vec2, t float64) Vec2 { return Vec2{Lerp(v.X, w.X, t), Lerp(v.Y, w.Y, t)} }

// Angle returns the direction of v, in [-π, π].
func (v Vec2) Angle() float64 { return Atan2(v.Y, v.X) }

// Rotate returns v turned by an angle.
func (v Vec2) Rotate(angle float64) Vec2 { return v.Scale(Cos(angle)).Add(v.Perp().Scale(Sin(angle))) }

// Perp returns v turned by π/2.
func (v Vec2) Perp() Vec2 { return Vec2{-v.Y, v.X} }

// SegmentCircle finds the first point of the segment from a to b that is within r of centre: a.Lerp(b, t).
// A segment that starts inside the circle hits at t = 0. One with a NaN in it hits nothing.
func SegmentCircle(a, b, centre Vec2, r float64) (t float64, hit bool) {
	along, toCentre := b.Sub(a), centre.Sub(a)
	outside := sub(toCentre.LenSq(), r*r)
	if outside <= 0 && !math.IsNaN(along.LenSq()) {
		return 0, true
	}
	closing := along.Dot(toCentre)
	// This form of the quadratic's nearer root cancels nothing, and is NaN when the line misses.
	t = outside / (closing + math.Sqrt(sub(closing*closing, along.LenSq()*outside)))
	if closing > 0 && t <= 1 {
		return t, true
	}
	return 0, false
}
