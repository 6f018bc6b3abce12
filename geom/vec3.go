package geom

import "math"

// Vec3 is a point or a direction in space.
type Vec3 struct{ X, Y, Z float64 }

// V3 returns the vector (x, y, z).
func V3(x, y, z float64) Vec3 { return Vec3{x, y, z} }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{add(v.X, w.X), add(v.Y, w.Y), add(v.Z, w.Z)} }

// Sub returns v - w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{sub(v.X, w.X), sub(v.Y, w.Y), sub(v.Z, w.Z)} }

// Scale returns v times s.
func (v Vec3) Scale(s float64) Vec3 { return Vec3{Mul(v.X, s), Mul(v.Y, s), Mul(v.Z, s)} }

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) float64 { return add(add(v.X*w.X, v.Y*w.Y), v.Z*w.Z) }

// Cross returns the cross product, by the right-hand rule.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{sub(v.Y*w.Z, v.Z*w.Y), sub(v.Z*w.X, v.X*w.Z), sub(v.X*w.Y, v.Y*w.X)}
}

// LenSq returns the square of the length.
func (v Vec3) LenSq() float64 { return v.Dot(v) }

// Len returns the length.
func (v Vec3) Len() float64 { return math.Sqrt(v.LenSq()) }

// Dist returns the distance from v to w.
func (v Vec3) Dist(w Vec3) float64 { return v.Sub(w).Len() }

// Unit returns v scaled to length 1, or zero if its length is zero or not finite.
func (v Vec3) Unit() Vec3 {
	n := v.Len()
	if n == 0 || !finite(n) {
		return Vec3{}
	}
	return Vec3{v.X / n, v.Y / n, v.Z / n}
}

// Lerp returns v at t = 0, w at t = 1, and the straight line through them at any other t.
func (v Vec3) Lerp(w Vec3, t float64) Vec3 {
	return Vec3{Lerp(v.X, w.X, t), Lerp(v.Y, w.Y, t), Lerp(v.Z, w.Z, t)}
}
