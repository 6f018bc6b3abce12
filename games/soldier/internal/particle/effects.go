package particle

import (
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// puff is a disc with a narrow soft edge, which reads as a billow where a glow would read as fog.
func puff(centre, rim color.NRGBA) *paint.Art {
	return paint.Soft(func(p geom.Vec2) color.NRGBA {
		return paint.Fade(paint.Mix(centre, rim, p.Dist(geom.V2(0.1, -0.25))), (1-p.Len())*4)
	})
}

var (
	hot  = paint.Glow(paint.RGB(0xfffbe0), paint.RGB(0xffa030))
	mist = paint.Glow(paint.RGB(0xf0e6e0), paint.RGB(0xc8bcc8))
	wave = paint.Soft(func(p geom.Vec2) color.NRGBA {
		return paint.Fade(paint.RGB(0xfff0d0), min((p.Len()-0.72)*4, (1-p.Len())*9))
	})
)

var (
	spark = kind{art: hot, life: 15, size: [2]float64{1.3, 0.6}, opacity: 1, gravity: 0.08, drag: 0.05, streak: 1}
	flash = kind{art: hot, life: 5, size: [2]float64{0.8, 1}, opacity: 1}
	ring  = kind{art: wave, life: 14, size: [2]float64{0.2, 1}, opacity: 0.5}
	dust  = kind{art: mist, life: 24, size: [2]float64{2, 6}, opacity: 0.5, gravity: -0.004, drag: 0.09}
	fumes = kind{art: mist, life: 30, size: [2]float64{1.8, 6.5}, opacity: 0.35, gravity: -0.01, drag: 0.08}
	fire  = kind{
		art:  puff(paint.RGB(0xfff0a0), paint.RGB(0xff5a1c)),
		life: 20, size: [2]float64{10, 21}, opacity: 1, gravity: -0.03, drag: 0.12,
	}
	smoke = kind{
		art:  puff(paint.RGB(0x6a5c68), paint.RGB(0x2c2636)),
		life: 62, size: [2]float64{9, 24}, opacity: 0.6, gravity: -0.028, drag: 0.08,
	}
	blood = kind{
		art:  puff(paint.RGB(0xf03838), paint.RGB(0xb01830)),
		life: 22, size: [2]float64{1.3, 0.7}, opacity: 1, gravity: 0.1, drag: 0.03, streak: 0.5,
	}
	casing = kind{
		art:  paint.Sketch(paint.Box(paint.RGB(0xffc64a), -1, -0.4, 2, 0.8)),
		life: 30, size: [2]float64{1, 1}, opacity: 1, gravity: 0.11, spin: 0.4,
	}
	rubble = kind{
		art:  paint.Sketch(paint.Polygon(paint.RGB(0x3a3040), -1, -0.6, 0.4, -1, 1, 0.4, -0.4, 1)),
		life: 40, size: [2]float64{1.5, 1.5}, opacity: 1, gravity: 0.12, drag: 0.01, spin: 0.25,
	}
)

// Shot is the smoke from a muzzle, and the casing from the breech.
func (s *System) Shot(muzzle, breech, carrierVelocity geom.Vec2) {
	forward := muzzle.Sub(breech).Unit()
	s.spray(&fumes, 1, muzzle, forward.Scale(0.8), 0.2)
	s.spray(&casing, 1, breech, carrierVelocity.Scale(0.6).Add(geom.V2(-0.7*forward.X, -1.3)), 0.4)
}

// Impact is a bullet meeting terrain while going in a direction.
func (s *System) Impact(at, direction geom.Vec2) {
	s.spray(&dust, 2, at, direction.Scale(-0.5), 0.5)
	s.spray(&spark, 3, at, direction.Scale(-1.2).Add(geom.V2(0, -0.6)), 1.8)
	s.place(&flash, at, 5)
}

// Wound is a hit on a soldier. Its severity runs from 0 to 1.
func (s *System) Wound(at, direction geom.Vec2, severity float64) {
	s.spray(&blood, 4+int(14*severity), at, direction.Scale(1.2).Add(geom.V2(0, -0.5)), 1.4+severity)
	s.place(&flash, at, 5)
}

// Explosion is a blast that reaches some radius.
func (s *System) Explosion(at geom.Vec2, radius float64) {
	speed := radius / 13
	s.spray(&smoke, 11, at, geom.V2(0, -0.3), 0.6*speed)
	s.spray(&rubble, 9, at, geom.V2(0, -1.6), speed)
	s.spray(&fire, 13, at, geom.Vec2{}, speed)
	s.spray(&spark, 22, at, geom.V2(0, -0.8), 1.5*speed)
	s.place(&ring, at, radius)
	s.place(&flash, at, radius)
}

// Trail is the fumes that a jet or a shell leaves in some ticks.
func (s *System) Trail(at, velocity geom.Vec2, ticks float64) {
	s.spray(&fumes, int(ticks*0.4+s.random.Float64()), at, velocity, 0.25)
}

// Landing is the dust that feet kick up.
func (s *System) Landing(at geom.Vec2) {
	s.spray(&dust, 2, at, geom.V2(0.7, -0.15), 0.25)
	s.spray(&dust, 2, at, geom.V2(-0.7, -0.15), 0.25)
}

// Arrival is a soldier appearing.
func (s *System) Arrival(at geom.Vec2) {
	s.place(&ring, at, 26)
	s.spray(&spark, 8, at, geom.V2(0, -1), 1.6)
}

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
)

// DrawJet draws a flickering flame along the x axis of m. Like the other Draw methods, it lasts for one frame.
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
func DrawTracer(pen *paint.Pen, camera paint.Matrix, tail, head geom.Vec2) {
	pen.Art(tracer, camera.Toward(tail.Lerp(head, 0.5), head).Scaled(tail.Dist(head)/2, 1.3), 1)
}

// DrawSpark draws a point of light of some radius.
func DrawSpark(pen *paint.Pen, m paint.Matrix, radius float64) {
	pen.Art(hot, m.Scaled(radius, radius), 0.8)
}
