package paint

import (
	"image/color"

	"github.com/riposte-net/riposte/geom"
)

// RGB returns the opaque colour written 0xRRGGBB.
func RGB(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// Fade multiplies a colour's alpha by an opacity from 0 to 1.
func Fade(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(float64(c.A) * geom.Clamp(opacity, 0, 1))
	return c
}

// Mix returns a at t = 0, b at t = 1, and a blend between.
func Mix(a, b color.NRGBA, t float64) color.NRGBA {
	t = geom.Clamp(t, 0, 1)
	mix := func(a, b uint8) uint8 { return uint8(geom.Lerp(float64(a), float64(b), t) + 0.5) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: mix(a.A, b.A)}
}

// Ink and White are what colours are darkened and lightened with.
var (
	Ink   = RGB(0x10121f)
	White = RGB(0xffffff)
)
