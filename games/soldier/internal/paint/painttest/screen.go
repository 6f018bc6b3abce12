// Package painttest is a back end that draws into memory, so that tests can look at a frame without a browser.
package painttest

import (
	"image"
	"image/color"
	"unicode/utf8"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

// Screen is a [paint.Backend]. It notes text instead of drawing it, and panics when given a released image.
type Screen struct {
	// Pixels is what has been drawn. Replace it to resize the screen.
	Pixels *image.RGBA
	// Blind leaves Pixels alone, which is much faster.
	Blind bool
	// Texts are the lines that have been drawn, and Draws counts all that has been.
	Texts []string
	Draws int
	// Images counts those that have been made and not released.
	Images int
}

// NewScreen returns a transparent screen.
func NewScreen(w, h int) *Screen { return &Screen{Pixels: image.NewRGBA(image.Rect(0, 0, w, h))} }

type picture struct {
	screen *Screen // nil once released
	size   image.Point
	pixels *image.RGBA
	text   string
}

func (p *picture) Size() image.Point { return p.size }

func (p *picture) Release() {
	p.screen.Images--
	p.screen = nil
}

// Size implements [paint.Backend].
func (s *Screen) Size() image.Point { return s.Pixels.Rect.Size() }

// Upload implements [paint.Backend].
func (s *Screen) Upload(img *image.NRGBA) paint.Image {
	s.Images++
	pixels := image.NewRGBA(image.Rectangle{Max: img.Rect.Size()})
	draw.Draw(pixels, pixels.Rect, img, img.Rect.Min, draw.Src)
	return &picture{screen: s, size: img.Rect.Size(), pixels: pixels}
}

// Text implements [paint.Backend].
func (s *Screen) Text(text string, size float64, _ color.NRGBA) paint.Image {
	s.Images++
	return &picture{screen: s, size: image.Pt(int(0.6*size)*utf8.RuneCountInString(text), int(size)), text: text}
}

// Draw implements [paint.Backend].
func (s *Screen) Draw(img paint.Image, m paint.Matrix, opacity float64) {
	s.Draws++
	switch p := img.(*picture); {
	case p.screen != s:
		panic("painttest: drawing a released image")
	case p.pixels == nil:
		s.Texts = append(s.Texts, p.text)
	case !s.Blind:
		var options draw.Options
		if opacity < 1 {
			options.SrcMask = image.NewUniform(color.Alpha{A: uint8(opacity * 255)})
		}
		affine := f64.Aff3{m.X.X, m.Y.X, m.Origin.X, m.X.Y, m.Y.Y, m.Origin.Y}
		draw.ApproxBiLinear.Transform(s.Pixels, affine, p.pixels, p.pixels.Rect, draw.Over, &options)
	}
}

// Fill implements [paint.Backend].
func (s *Screen) Fill(r image.Rectangle, c color.NRGBA) {
	s.Draws++
	if !s.Blind {
		draw.Draw(s.Pixels, r, image.NewUniform(c), image.Point{}, draw.Over)
	}
}
