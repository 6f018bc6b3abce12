package scenery

import (
	"image/color"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// grade stands in for the texture that a Soldat map's colours were meant to tint. Without one, such a map is glaring
// white or flat grey. A map with colours of its own is left as it is.
type grade struct{ tint color.NRGBA }

var materials = []color.NRGBA{
	paint.RGB(0xffd9a8), paint.RGB(0xf0bf9c), paint.RGB(0xd2e0a8), paint.RGB(0xc0d2f0), paint.RGB(0xe8d4bc),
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
		return grade{paint.White}
	}
	const brightest, colourful = 150, 0.25
	tint := paint.Mix(materials[int(m.Digest[0])%len(materials)], paint.White, saturation/total/colourful)
	return grade{paint.Mix(paint.RGB(0), tint, geom.Clamp(brightest*total/brightness, 0, 1))}
}

func (g grade) apply(c color.NRGBA, k arena.Kind) color.NRGBA {
	tint := func(v, by, floor uint8) uint8 { return max(uint8(int(v)*int(by)/255), floor) }
	c.R, c.G, c.B = tint(c.R, g.tint.R, paint.Ink.R), tint(c.G, g.tint.G, paint.Ink.G), tint(c.B, g.tint.B, paint.Ink.B)
	switch {
	case k.Harms():
		c = paint.Mix(c, paint.Fade(paint.RGB(0xe0401c), float64(c.A)/255), 0.45)
	case k == arena.Ice:
		c = paint.Mix(c, paint.Fade(paint.RGB(0xc8ecff), float64(c.A)/255), 0.3)
	}
	// Soldat hides some terrain behind pictures that are not in the map. Nobody should walk into what they cannot see.
	if k.StopsSoldiers() && !k.Harms() {
		c.A = max(c.A, 70)
	}
	return c
}
