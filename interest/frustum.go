package interest

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

// Frustum is the space that a camera sees. The zero value sees nothing.
type Frustum struct {
	eye, right, up, ahead geom.Vec3
	wide, tall            float64 // from the middle of the view to its edges, at a depth of 1
	near, far             float64
}

// NewFrustum returns a camera's view. Before facing turns it, the camera looks along -z with +y up, as in glTF and
// OpenGL. The field of view is the angle from bottom to top, and the aspect is the width over the height.
//
// It sees nothing unless 0 < fov < π, the aspect is positive and finite, and 0 ≤ near < far. Far may be infinite.
func NewFrustum(eye geom.Vec3, facing geom.Quat, fov, aspect, near, far float64) Frustum {
	if valid := fov > 0 && fov < math.Pi && aspect > 0 && near >= 0; !valid {
		return Frustum{}
	}
	turn, tall := facing.Unit(), geom.Sin(fov/2)/geom.Cos(fov/2)
	return Frustum{
		eye: eye, wide: tall * aspect, tall: tall, near: near, far: far,
		right: turn.Rotate(geom.Vec3{X: 1}), up: turn.Rotate(geom.Vec3{Y: 1}), ahead: turn.Rotate(geom.Vec3{Z: -1}),
	}
}

// Sees reports whether any part of a sphere is in view. The test is exact at edges and corners too, so a larger radius
// gives a fringe that is equally thick all round. A sphere with a NaN or a negative radius is never in view.
func (f *Frustum) Sees(centre geom.Vec3, radius float64) bool {
	to := centre.Sub(f.eye)
	x, y, z := math.Abs(to.Dot(f.right)), math.Abs(to.Dot(f.up)), to.Dot(f.ahead)
	// Most spheres are wholly behind the camera or beyond its reach.
	if possible := z+radius >= f.near && z-radius <= f.far && radius >= 0 && f.near < f.far; !possible {
		return false
	}
	// The nearest point in view is the centre itself, or its foot on the side, on the top or on the edge between them:
	// whichever of those is deepest, brought between the near and far planes.
	xw, yt, ww, tt := geom.Mul(x, f.wide), geom.Mul(y, f.tall), geom.Mul(f.wide, f.wide), geom.Mul(f.tall, f.tall)
	depth := geom.Clamp(max(z, (z+xw)/(1+ww), (z+yt)/(1+tt), (z+xw+yt)/(1+ww+tt)), f.near, f.far)
	gap := geom.V3(max(x-geom.Mul(depth, f.wide), 0), max(y-geom.Mul(depth, f.tall), 0), z-depth)
	return gap.LenSq() <= radius*radius
}
