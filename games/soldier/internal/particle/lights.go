package particle

import (
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

var (
	flame = paint.Sketch(
		paint.Polygon(paint.RGB(0xff6a20), 0, -1.3, 3, -2.2, 7, -1.4, 13, 0, 7, 1.4, 3, 2.2, 0, 1.3),
		paint.Polygon(paint.RGB(0xffd050), 0, -1.1, 2.6, -1.5, 9, 0, 2.6, 1.5, 0, 1.1),
		paint.Polygon(paint.White, 0, -0.8, 1.8, -0.9, 5, 0, 1.8, 0.9, 0, 0.8))
	star = paint.Sketch(
		paint.Polygon(paint.RGB(0xffb030), 0, 0, 3, -4, 3.6, -1.5, 11, 0, 3.6, 1.5, 3, 4),
		paint.Polygon(paint.RGB(0xfffbe0), 0, 0, 2.6, -1.5, 7, 0, 2.6, 1.5))
	tracer = paint.Soft(func(p geom.Vec2) color.NRGBA {
		c := paint.Mix(paint.RGB(0xfffbe0), paint.RGB(0xffa030), math.Abs(p.Y)+0.3*(1-p.X))
		return paint.Fade(c, min((p.X+1)*0.7, (1-p.X)*16, 1)*min(2*(1-math.Abs(p.Y)), 1))
	})
	laser = paint.Soft(func(p geom.Vec2) color.NRGBA {
		return paint.Fade(paint.RGB(0xff4040), (1-p.X)/2*min(2*(1-math.Abs(p.Y)), 1))
	})
	// slash is a crescent that is brightest at its clockwise end.
	slash = paint.Soft(func(p geom.Vec2) color.NRGBA {
		lead := geom.Clamp(p.Angle()/2+0.6, 0, 1) * geom.Clamp((1-p.Angle())*6, 0, 1)
		return paint.Fade(paint.White, lead*min((p.Len()-0.95+0.4*lead)*5, (1-p.Len())*14))
	})
)

// DrawJet draws a flickering flame along the x axis of m. Like the other Draw functions, it lasts for one frame.
func (s *System) DrawJet(pen *paint.Pen, m paint.Matrix) {
	pen.Art(hot, m.At(geom.V2(4, 0)).Scaled(11, 8), 0.4)
	pen.Art(flame, m.Scaled(s.between(0.8, 1.25), s.between(0.9, 1.1)), 1)
}

// DrawMuzzleFlash draws a flash along the x axis of m.
func (s *System) DrawMuzzleFlash(pen *paint.Pen, m paint.Matrix) {
	pen.Art(hot, m.At(geom.V2(3, 0)).Scaled(13, 11), 0.45)
	pen.Art(star, m.Scaled(s.between(0.8, 1.2), s.between(0.7, 1.1)), 1)
}

// DrawTracer draws a bullet's streak, brightest at the head.
func DrawTracer(pen *paint.Pen, camera paint.Matrix, tail, head geom.Vec2, width float64) {
	pen.Art(tracer, between(camera, tail, head, width), 1)
}

// DrawLaser draws a sight's beam, which fades with distance.
func DrawLaser(pen *paint.Pen, camera paint.Matrix, from, to geom.Vec2) {
	pen.Art(laser, between(camera, from, to, 0.6), 0.9)
}

// between lays soft art along a line.
func between(camera paint.Matrix, from, to geom.Vec2, width float64) paint.Matrix {
	return camera.Toward(from.Lerp(to, 0.5), to).Scaled(from.Dist(to)/2, width)
}

// DrawSlash draws the sweep of a blade across the x axis of m.
func DrawSlash(pen *paint.Pen, m paint.Matrix, reach, opacity float64) {
	pen.Art(slash, m.Scaled(reach, reach), opacity)
}

// DrawSpark draws a point of light of some radius.
func DrawSpark(pen *paint.Pen, m paint.Matrix, radius float64) {
	pen.Art(hot, m.Scaled(radius, radius), 0.8)
}
