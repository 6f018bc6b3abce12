package interest_test

import (
	"math"
	"testing"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/interest"
)

type camera struct {
	eye                    geom.Vec3
	facing                 geom.Quat
	fov, aspect, near, far float64
}

func (d randomShapes) camera() camera {
	return camera{
		eye: d.vec3(5), facing: geom.AxisAngle(d.vec3(1), d.number(math.Pi)),
		fov: 1.5 + d.number(1.3), aspect: 1.5 + d.number(1.2), near: 2 + d.number(1.9), far: 15 + d.number(10),
	}
}

func (c camera) frustum() interest.Frustum {
	return interest.NewFrustum(c.eye, c.facing, c.fov, c.aspect, c.near, c.far)
}

// faces returns the six faces of the view, each with its corners anticlockwise as seen from outside.
func (c camera) faces() (faces [6][4]geom.Vec3) {
	for i, at := range [4]geom.Vec2{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: -1, Y: -1}, {X: 1, Y: -1}} {
		ray := c.facing.Rotate(geom.V3(at.X*c.aspect*math.Tan(c.fov/2), at.Y*math.Tan(c.fov/2), -1))
		near, far := c.eye.Add(ray.Scale(c.near)), c.eye.Add(ray.Scale(c.far))
		faces[4][i], faces[5][3-i] = near, far
		faces[i][0], faces[i][1], faces[(i+3)%4][2], faces[(i+3)%4][3] = near, far, far, near
	}
	return faces
}

// distance measures from a point to every face and edge of a convex solid. It is zero inside.
func distance(faces *[6][4]geom.Vec3, p geom.Vec3) float64 {
	nearest, inside := inf, true
	for _, face := range faces {
		normal := face[1].Sub(face[0]).Cross(face[2].Sub(face[0])).Unit()
		height, over := p.Sub(face[0]).Dot(normal), true
		for i, a := range face {
			edge := face[(i+1)%4].Sub(a)
			over = over && edge.Cross(p.Sub(a)).Dot(normal) >= 0
			nearest = min(nearest, p.Dist(a.Add(edge.Scale(geom.Clamp(p.Sub(a).Dot(edge)/edge.LenSq(), 0, 1)))))
		}
		inside = inside && height <= 0
		if over {
			nearest = min(nearest, math.Abs(height))
		}
	}
	if inside {
		return 0
	}
	return nearest
}

func TestFrustumSeesASphereJustWhenItReachesTheView(t *testing.T) {
	d, inside := newRandomShapes(), 0
	for range 300 {
		c := d.camera()
		view, faces := c.frustum(), c.faces()
		for range 200 {
			p := d.vec3(25)
			gap := distance(&faces, p)
			if gap == 0 {
				inside++
			}
			if !view.Sees(p, gap*(1+1e-6)) || gap > 0 && view.Sees(p, gap*(1-1e-6)) {
				t.Fatalf("%+v is wrong about %v, which is %v away", c, p, gap)
			}
		}
	}
	if inside < 1000 {
		t.Errorf("only %d points were in view", inside)
	}
}

func TestFrustumSeesNothingForNonsense(t *testing.T) {
	good, ahead := camera{fov: 1, aspect: 1, far: inf}, geom.V3(0, 0, -5)
	view := good.frustum()
	if !view.Sees(ahead, 0) {
		t.Error("an unturned camera does not see what is ahead")
	}
	if view.Sees(ahead, -1) || view.Sees(ahead, nan) || view.Sees(geom.V3(nan, 0, -5), 1) ||
		view.Sees(geom.V3(inf, 0, -5), 1) {
		t.Error("saw an impossible sphere")
	}
	for _, c := range []camera{
		{},
		{fov: 90, aspect: 1, far: 9},
		{fov: nan, aspect: 1, far: 9},
		{fov: 1, aspect: -1, far: 9},
		{fov: 1, aspect: inf, far: 9},
		{fov: 1, aspect: 1, near: -1, far: 9},
		{fov: 1, aspect: 1, near: 9, far: 1},
		{fov: 1, aspect: 1, far: nan},
		{fov: 1, aspect: 1, far: 9, eye: geom.V3(nan, 0, 0)},
	} {
		if view := c.frustum(); view.Sees(ahead, 100) {
			t.Errorf("%+v sees", c)
		}
	}
}

func BenchmarkSees(b *testing.B) {
	d := newRandomShapes()
	c, points := d.camera(), several(1024, func() geom.Vec3 { return d.vec3(25) })
	view, faces := c.frustum(), c.faces()
	b.Run("frustum", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			view.Sees(points[i%1024], 1)
		}
	})
	b.Run("faces", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			distance(&faces, points[i%1024])
		}
	})
}
