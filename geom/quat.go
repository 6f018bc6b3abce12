package geom

import "math"

// Quat is a quaternion. One of length 1 is a rotation, and Quat{W: 1} is no rotation.
type Quat struct{ X, Y, Z, W float64 }

// AxisAngle returns the rotation by an angle about an axis of any length, by the right-hand rule.
func AxisAngle(axis Vec3, angle float64) Quat {
	half := Mul(angle, 0.5)
	v := axis.Unit().Scale(Sin(half))
	return Quat{v.X, v.Y, v.Z, Cos(half)}.Unit()
}

func (q Quat) vector() Vec3 { return Vec3{q.X, q.Y, q.Z} }

func (q Quat) plus(r Quat) Quat {
	return Quat{add(q.X, r.X), add(q.Y, r.Y), add(q.Z, r.Z), add(q.W, r.W)}
}

func (q Quat) minus(r Quat) Quat { return q.plus(r.Scale(-1)) }

// Scale returns q times s.
func (q Quat) Scale(s float64) Quat { return Quat{Mul(q.X, s), Mul(q.Y, s), Mul(q.Z, s), Mul(q.W, s)} }

func (q Quat) dot(r Quat) float64 { return add(q.vector().Dot(r.vector()), q.W*r.W) }

// Len returns the length.
func (q Quat) Len() float64 { return math.Sqrt(q.dot(q)) }

// Unit returns q scaled to length 1, or no rotation if its length is zero or not finite.
func (q Quat) Unit() Quat {
	n := q.Len()
	if n == 0 || !finite(n) {
		return Quat{W: 1}
	}
	return Quat{q.X / n, q.Y / n, q.Z / n, q.W / n}
}

// Conj returns the conjugate, which undoes the rotation q.
func (q Quat) Conj() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }

// Mul returns the product: the rotation r, followed by q.
func (q Quat) Mul(r Quat) Quat {
	a, b := q.vector(), r.vector()
	v := b.Scale(q.W).Add(a.Scale(r.W)).Add(a.Cross(b))
	return Quat{v.X, v.Y, v.Z, sub(q.W*r.W, a.Dot(b))}
}

// Rotate returns v turned by the rotation q.
func (q Quat) Rotate(v Vec3) Vec3 {
	t := q.vector().Cross(v).Scale(2)
	return v.Add(t.Scale(q.W)).Add(q.vector().Cross(t))
}

// Nlerp blends from q at t = 0 to r at t = 1, the short way round. It follows the same arc as [Quat.Slerp] for less
// work, but not at an even speed.
func (q Quat) Nlerp(r Quat, t float64) Quat {
	return q.Scale(sub(1, t)).plus(r.nearest(q).Scale(t)).Unit()
}

// Slerp blends from q at t = 0 to r at t = 1, the short way round and at an even speed.
func (q Quat) Slerp(r Quat, t float64) Quat {
	r = r.nearest(q)
	arc := Mul(2, Atan2(q.minus(r).Len(), q.plus(r).Len()))
	if arc < 1e-6 {
		return q.Nlerp(r, t)
	}
	return q.Scale(Sin(Mul(sub(1, t), arc))).plus(r.Scale(Sin(Mul(t, arc)))).Unit()
}

// nearest picks between q and -q, which are the same rotation.
func (q Quat) nearest(to Quat) Quat {
	if q.dot(to) < 0 {
		return q.Scale(-1)
	}
	return q
}
