package scenery

import (
	"image/color"
	"math"
	"slices"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// Surface is a stretch of terrain that is open to the air. The terrain lies clockwise of the line from A to B.
type Surface struct {
	A, B geom.Vec2
	Kind arena.Kind
}

// Out returns the direction away from the terrain.
func (s Surface) Out() geom.Vec2 { return s.A.Sub(s.B).Perp().Unit() }

func (s Surface) floor() bool { return s.Out().Y < -0.45 }

// surfaces returns the sides of visible, solid triangles, less what their neighbours share or cover.
func surfaces(m *arena.Map) (open []Surface) {
	var sides []Surface
	exists := map[[2]geom.Vec2]bool{}
	for _, t := range m.Triangles {
		if !t.Kind.StopsSoldiers() || !t.Kind.StopsBullets() || hidden(t) || area(t) < sliver {
			continue
		}
		p := t.Points
		if p[1].Sub(p[0]).Cross(p[2].Sub(p[0])) < 0 {
			p[1], p[2] = p[2], p[1]
		}
		for i, a := range p {
			b := p[(i+1)%3]
			sides, exists[[2]geom.Vec2{a, b}] = append(sides, Surface{a, b, t.Kind}), true
		}
	}
	for _, side := range slices.DeleteFunc(sides, func(s Surface) bool { return exists[[2]geom.Vec2{s.B, s.A}] }) {
		open = appendUncovered(open, m, side)
	}
	return open
}

func appendUncovered(open []Surface, m *arena.Map, s Surface) []Surface {
	const probeStep, probeOut = 4, 0.75
	out := s.Out().Scale(probeOut)
	start, steps := 0.0, math.Ceil(s.A.Dist(s.B)/probeStep)
	for step := 0.0; step <= steps; step++ {
		if step < steps && m.Fits(arena.Point, s.A.Lerp(s.B, (step+0.5)/steps).Add(out)) {
			continue
		}
		if step > start {
			open = append(open, Surface{s.A.Lerp(s.B, start/steps), s.A.Lerp(s.B, step/steps), s.Kind})
		}
		start = step + 1
	}
	return open
}

// maxTrim bounds the spikes and blades of grass on a map, each of which is a face.
const maxTrim = 12000

// trimmer adds to the faces of a map what lies along its surfaces.
type trimmer struct {
	faces []face
	turf  color.NRGBA // or transparent, for a map that needs none
	spent int
}

// trim lights a floor, and shades a wall or a ceiling, so that what can be stood on is plain on any map.
func (t *trimmer) trim(s Surface) {
	look, out := materialOf(s.Kind), s.Out()
	switch {
	case look.halo.A > 0:
		t.strip(s, out.Scale(14*float64(look.halo.A)/128), look.halo, paint.Fade(look.halo, 0))
		t.strip(s, out.Scale(-2.5), paint.Mix(look.dye, paint.White, 0.6), paint.Fade(look.dye, 0))
	case !s.floor():
		t.strip(s, out.Scale(-3.5), paint.Fade(paint.Ink, 0.6), paint.Fade(paint.Ink, 0))
	case t.turf.A > 0 && s.Kind == arena.Solid:
		t.grow(s)
	default:
		t.strip(s, out.Scale(-2.5), tinge(0xfff0c8, 0.5), tinge(0xfff0c8, 0))
	}
	if look.thorns > 0 {
		root, tip := paint.RGB(0x701c28), paint.RGB(0xffd8c8)
		t.spikes(s, look.thorns, root, tip, func(int) geom.Vec2 { return out.Scale(look.thorns) })
	}
}

// grow lays turf on a floor, with roots below it and blades above.
func (t *trimmer) grow(s Surface) {
	dark, light := paint.Mix(t.turf, paint.Ink, 0.3), paint.Mix(t.turf, paint.RGB(0xfff4b0), 0.35)
	down := geom.V2(0, 2.6)
	under := Surface{A: s.A.Add(down), B: s.B.Add(down)}
	t.spikes(under, 7, dark, dark, func(n int) geom.Vec2 { return geom.V2(0, 1+3*scatter(n, 7)) })
	t.strip(s, down.Scale(1.1), light, dark)
	t.spikes(s, 2, light, light, func(n int) geom.Vec2 {
		tall := scatter(n/3, 8) * scatter(n, 9)
		return geom.V2(3*scatter(n, 10)-1.5, -0.4-4.5*tall)
	})
}

// strip sweeps a surface along a vector, fading from one colour to another.
func (t *trimmer) strip(s Surface, sweep geom.Vec2, from, to color.NRGBA) {
	t.faces = append(t.faces,
		newFace([3]geom.Vec2{s.A, s.B, s.B.Add(sweep)}, [3]color.NRGBA{from, from, to}, plain),
		newFace([3]geom.Vec2{s.A, s.B.Add(sweep), s.A.Add(sweep)}, [3]color.NRGBA{from, to, to}, plain))
}

// spikes stands a row of triangles of about some width on a surface.
func (t *trimmer) spikes(s Surface, width float64, root, tip color.NRGBA, reach func(n int) geom.Vec2) {
	count := math.Round(s.A.Dist(s.B) / width)
	for i := 0.0; i < count && t.spent < maxTrim; i++ {
		a, b := s.A.Lerp(s.B, i/count), s.A.Lerp(s.B, (i+1)/count)
		t.spent++
		t.faces = append(t.faces,
			newFace([3]geom.Vec2{a, b, a.Lerp(b, 0.5).Add(reach(t.spent))}, [3]color.NRGBA{root, root, tip}, plain))
	}
}
