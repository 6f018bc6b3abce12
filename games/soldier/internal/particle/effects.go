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

// billow is a lumpy disc of one colour, so that many merge into one cloud.
func billow(hex uint32) *paint.Art {
	return paint.Soft(func(p geom.Vec2) color.NRGBA {
		lumps := 0.8 + 0.18*math.Abs(math.Sin(3.5*p.Angle()+0.9*math.Sin(2*p.Angle())))
		return paint.Fade(paint.RGB(hex), (lumps-p.Len())*16)
	})
}

var (
	mint = paint.RGB(0xa0ffc0)
	hot  = paint.Glow(paint.RGB(0xfffbe0), paint.RGB(0xffa030))
	mist = paint.Glow(paint.RGB(0xf0e6e0), paint.RGB(0xc8bcc8))
	wave = paint.Soft(func(p geom.Vec2) color.NRGBA {
		return paint.Fade(paint.RGB(0xfff0d0), min((p.Len()-0.8)*4, (0.97-p.Len())*12))
	})
)

var (
	spark = kind{art: hot, life: 15, size: [2]float64{1.3, 0.6}, opacity: 1, gravity: 0.08, drag: 0.05, streak: 1}
	flash = kind{art: hot, life: 5, size: [2]float64{0.8, 1}, opacity: 1}
	ring  = kind{art: wave, life: 14, size: [2]float64{0.2, 1}, opacity: 0.5}
	dust  = kind{art: mist, life: 24, size: [2]float64{2, 6}, opacity: 0.5, gravity: -0.004, drag: 0.09}
	fumes = kind{art: mist, life: 30, size: [2]float64{3, 8}, opacity: 0.28, gravity: -0.01, drag: 0.08}
	// A fireball is flat billows in three heats, the hotter within the cooler and sooner spent.
	blaze = kind{
		art: billow(0xe8481c), life: 27, size: [2]float64{11, 21}, opacity: 1, gravity: -0.03, drag: 0.12, burns: true,
	}
	fire = kind{
		art: billow(0xffa028), life: 22, size: [2]float64{9, 17}, opacity: 1, gravity: -0.03, drag: 0.12, burns: true,
	}
	core = kind{
		art: billow(0xfff2b0), life: 15, size: [2]float64{10, 13}, opacity: 1, gravity: -0.02, drag: 0.12, burns: true,
	}
	smoke = kind{
		art:  puff(paint.RGB(0x5a4e5e), paint.RGB(0x2c2636)),
		life: 60, size: [2]float64{9, 25}, opacity: 0.55, gravity: -0.028, drag: 0.08,
	}
	blood = kind{
		art:  puff(paint.RGB(0xf03838), paint.RGB(0xb01830)),
		life: 22, size: [2]float64{1.3, 0.7}, opacity: 1, gravity: 0.1, drag: 0.03, streak: 0.5,
	}
	ember = kind{art: hot, life: 70, size: [2]float64{2.2, 0.9}, opacity: 1, gravity: -0.006, drag: 0.01}
	cure  = kind{
		art:  paint.Sketch(paint.Box(mint, -1, -0.33, 2, 0.66), paint.Box(mint, -0.33, -1, 0.66, 2)),
		life: 45, size: [2]float64{2, 1.6}, opacity: 0.9, gravity: -0.008, drag: 0.02,
	}
	glint = kind{
		art: paint.Sketch(paint.Polygon(paint.White, -1, 0, -0.16, -0.16, 0, -1, 0.16, -0.16, 1, 0, 0.16, 0.16, 0, 1,
			-0.16, 0.16)),
		life: 22, size: [2]float64{3.6, 1}, opacity: 1, drag: 0.1,
	}
	wisp   = kind{art: mist, life: 34, size: [2]float64{1.2, 3}, opacity: 0.3, gravity: -0.004}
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
	s.spray(&smoke, 9, at, geom.V2(0, -0.5), 0.75*speed)
	s.spray(&rubble, 9, at, geom.V2(0, -1.6), speed)
	s.spray(&blaze, 11, at, geom.Vec2{}, speed)
	s.spray(&fire, 9, at, geom.Vec2{}, 0.8*speed)
	s.spray(&core, 6, at, geom.Vec2{}, 0.5*speed)
	s.spray(&spark, 16, at, geom.V2(0, -0.8), 2*speed)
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
	s.spray(&glint, 7, at, geom.V2(0, -0.6), 1.8)
}

// Step is the dust that a running foot leaves.
func (s *System) Step(at geom.Vec2) { s.spray(&wisp, 1, at, geom.V2(0, -0.08), 0.1) }

// Embers are sparks that drift up from lava.
func (s *System) Embers(at geom.Vec2) { s.spray(&ember, 1, at, geom.V2(0, -0.25), 0.25) }

// Healing is some crosses that drift up.
func (s *System) Healing(at geom.Vec2, count int) {
	s.spray(&cure, count, at, geom.V2(0, -0.2), 0.08*float64(count))
}

// Glints are some points of light, as on ice.
func (s *System) Glints(at geom.Vec2, count int) {
	s.spray(&glint, count, at, geom.Vec2{}, 0.25*float64(count-1))
}

// Celebration is a fountain of confetti in a colour, of which a game should use few.
func (s *System) Celebration(at geom.Vec2, c color.NRGBA) {
	if s.confetti[c] == nil {
		s.confetti[c] = &kind{
			art:  paint.Sketch(paint.Box(c, -1, -0.6, 2, 1.2), paint.Box(paint.Mix(c, paint.White, 0.6), -1, -0.6, 2, 0.4)),
			life: 100, size: [2]float64{1.6, 1.3}, opacity: 1, gravity: 0.035, drag: 0.05, spin: 0.2,
		}
	}
	s.spray(s.confetti[c], 45, at, geom.V2(0, -3.6), 3)
	s.spray(&glint, 10, at, geom.V2(0, -2), 3.5)
	s.place(&ring, at, 70)
}
