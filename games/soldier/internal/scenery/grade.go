package scenery

import (
	"image/color"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

// grade stands in for the texture that a Soldat map's colours were meant to tint. Without one, such a map is glaring
// white or flat grey. A map with colours of its own is left as it is.
type grade struct{ tint, turf color.NRGBA }

var lands = [...]grade{
	{paint.RGB(0xffc890), paint.RGB(0x9cb048)}, {paint.RGB(0xf0a888), paint.RGB(0xc8a850)},
	{paint.RGB(0xd8c098), paint.RGB(0x62a848)}, {paint.RGB(0xa8b8e8), paint.RGB(0x50a880)},
	{paint.RGB(0xe0b8a8), paint.RGB(0x78b050)},
}

func gradeFor(m *arena.Map) grade {
	var total, brightness, saturation float64
	for _, t := range m.Triangles {
		if !t.Kind.StopsSoldiers() {
			continue
		}
		for _, c := range t.Colors {
			// Black is left out: it is how authors fade the depths of the ground.
			if hi, lo := float64(max(c.R, c.G, c.B)), float64(min(c.R, c.G, c.B)); hi > 40 {
				weight := area(t) * float64(c.A)
				total, brightness, saturation = total+weight, brightness+weight*hi, saturation+weight*(hi-lo)/hi
			}
		}
	}
	if total == 0 {
		return grade{tint: paint.White}
	}
	const brightest, colourful = 145, 0.25
	g, colour := lands[int(m.Digest[0])%len(lands)], saturation/total/colourful
	if colour > 0.85 {
		g.turf = color.NRGBA{}
	}
	g.tint = paint.Mix(paint.RGB(0), paint.Mix(g.tint, paint.White, colour*colour), brightest*total/brightness)
	return g
}

func (g grade) apply(c color.NRGBA) color.NRGBA {
	tint := func(v, by, floor uint8) uint8 { return max(uint8(int(v)*int(by)/255), floor) }
	c.R, c.G, c.B = tint(c.R, g.tint.R, paint.Ink.R), tint(c.G, g.tint.G, paint.Ink.G), tint(c.B, g.tint.B, paint.Ink.B)
	return c
}
