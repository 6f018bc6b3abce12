//go:build e2e && linux

package e2e

import (
	"fmt"
	"image"
	"image/color"
	"os/exec"
	"testing"
)

// near allows for a graphics card's rounding.
func near(a, b color.RGBA) bool {
	return max(int(a.R)-int(b.R), int(b.R)-int(a.R), int(a.G)-int(b.G), int(b.G)-int(a.G),
		int(a.B)-int(b.B), int(b.B)-int(a.B)) <= 2
}

// showsCard looks for single pixels, which any stretching would smear.
func showsCard(size image.Point) func(*image.RGBA) bool {
	red, green, blue := color.RGBA{R: 255}, color.RGBA{G: 255}, color.RGBA{B: 200}
	return func(picture *image.RGBA) bool {
		for at, want := range map[image.Point]color.RGBA{
			{10, 11}: blue, {11, 11}: red, {12, 11}: green, {13, 11}: {R: 128, G: 128, B: 228}, {11, 12}: blue,
			{11, 21}: {R: 128, B: 100},     // at half opacity
			{31, 11}: red, {31, 12}: green, // turned
			size.Sub(image.Pt(1, 1)): {R: 100, B: 100}, size.Sub(image.Pt(2, 2)): blue,
		} {
			if !near(picture.RGBAAt(at.X, at.Y), want) {
				return false
			}
		}
		return true
	}
}

func TestWindowIsInDevicePixelsAtAnySizeAndDensity(t *testing.T) {
	for _, density := range []float64{1, 1.5, 2} {
		t.Run(fmt.Sprint(density), func(t *testing.T) {
			d := newDesk(t)
			d.setDensity(density)
			p := d.start(exec.CommandContext(t.Context(), built("card")))
			p.says(fmt.Sprintln("density", density))
			for _, size := range []image.Point{{720, 420}, {701, 481}} {
				p.do("windowmove", p.window, 0, 0, "windowsize", "--sync", p.window, size.X, size.Y)
				p.sees(fmt.Sprint("the card at ", size), showsCard(size))
			}
			p.do("mousemove", "--window", p.window, 300, 180, "click", 1)
			p.says("Mouse0 at 300,180")
		})
	}
}

func TestTapsBetweenFramesAreSeenUnderABrowsersNames(t *testing.T) {
	p := newDesk(t).start(exec.CommandContext(t.Context(), built("card")))
	for key, want := range map[string]string{
		"a": "KeyA", "1": "Digit1", "space": "Space", "Shift_L": "ShiftLeft", "Up": "ArrowUp", "Tab": "Tab", "F3": "F3",
		"Z": `typed "Z"`, "BackSpace": `typed "\\b"`,
	} {
		p.do("key", "--delay", 0, key)
		p.says(want)
	}
	p.do("mousemove", "--window", p.window, 50, 50, "click", 3)
	p.says("Mouse2")

	p.do("keydown", "BackSpace")
	p.says(`(?s)(\\b.*){5}`)
}
