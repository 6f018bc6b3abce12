// Package particle draws the brief things that change nothing in the game: sparks, smoke, flashes and fire.
// Lengths are map units, and times are ticks.
package particle

import (
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// limit bounds the cost of a frame. Past it, a new particle replaces one of the others.
const limit = 320

// A kind is how a particle looks and moves.
type kind struct {
	art     *paint.Art
	life    float64
	size    [2]float64 // at birth and at death
	opacity float64
	gravity float64
	drag    float64 // the share of its speed that it loses in a tick
	streak  float64 // how many ticks of its path it is stretched over
	spin    float64
	burns   bool // shrinks away, where others fade
}

type particle struct {
	*kind
	pos, vel     geom.Vec2
	scale, angle float64
	age, span    float64
}

// System holds the live particles.
type System struct {
	particles []particle
	random    *rand.Rand
	confetti  map[color.NRGBA]*kind
}

// NewSystem returns an empty system.
func NewSystem() *System {
	return &System{random: rand.New(rand.NewPCG(1, 1)), confetti: map[color.NRGBA]*kind{}}
}

// Clear removes every particle.
func (s *System) Clear() { s.particles = s.particles[:0] }

func (s *System) between(lo, hi float64) float64 { return geom.Lerp(lo, hi, s.random.Float64()) }

// spray emits particles with a velocity, to which up to scatter is added in any direction.
func (s *System) spray(k *kind, count int, pos, vel geom.Vec2, scatter float64) {
	for range count {
		s.add(particle{
			kind: k, pos: pos, vel: vel.Add(geom.Polar(s.between(0, 2*math.Pi), scatter*s.between(0.25, 1))),
			scale: s.between(0.75, 1.25), angle: s.between(0, 2*math.Pi), span: k.life * s.between(0.7, 1.3),
		})
	}
}

// place emits one particle that stays where it is.
func (s *System) place(k *kind, pos geom.Vec2, scale float64) {
	s.add(particle{kind: k, pos: pos, scale: scale, span: k.life})
}

func (s *System) add(p particle) {
	if len(s.particles) == limit {
		s.particles[s.random.IntN(limit)] = p
		return
	}
	s.particles = append(s.particles, p)
}

// Advance moves the particles, and removes those that have run their course.
func (s *System) Advance(ticks float64) {
	live := s.particles[:0]
	for _, p := range s.particles {
		p.age += ticks
		if p.age >= p.span {
			continue
		}
		p.vel = p.vel.Add(geom.V2(0, p.gravity*ticks)).Scale(max(1-p.drag*ticks, 0))
		p.pos, p.angle = p.pos.Add(p.vel.Scale(ticks)), p.angle+p.spin*ticks
		live = append(live, p)
	}
	s.particles = live
}

// Draw draws the particles, the newest on top.
func (s *System) Draw(pen *paint.Pen, camera paint.Matrix) {
	for i := range s.particles {
		p := &s.particles[i]
		left := 1 - p.age/p.span
		size, m := p.scale*geom.Lerp(p.size[1], p.size[0], left*left), camera.At(p.pos)
		fade := min(1.6*left, 1)
		switch {
		case p.burns:
			m, size, fade = m.Turned(p.angle), size*math.Sqrt(fade)*min(4*left, 1), 1
		case p.streak > 0:
			m = m.Turned(p.vel.Angle()).Scaled(1+p.vel.Len()*p.streak/size, 1)
		case p.spin != 0:
			m = m.Turned(p.angle)
		}
		pen.Art(p.art, m.Scaled(size, size), p.opacity*fade)
	}
}
