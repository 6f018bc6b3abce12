package window

import (
	"image"
	"image/color"
	"math"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/riposte-net/riposte/games/soldier/desktop/internal/lettering"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// screen is a [paint.Backend] on the window, in device pixels. It can be drawn on during a frame.
type screen struct {
	target *ebiten.Image
	size   image.Point
	white  *ebiten.Image // one pixel, which Fill stretches
}

func newScreen() *screen {
	white := ebiten.NewImage(1, 1)
	white.Fill(color.White)
	return &screen{white: white}
}

func (s *screen) Size() image.Point { return s.size }

func (s *screen) Upload(img *image.NRGBA) paint.Image { return newTexture(img) }

func (s *screen) Text(text string, size float64, c color.NRGBA) paint.Image {
	return newTexture(lettering.Line(text, size, c))
}

func (s *screen) Draw(img paint.Image, m paint.Matrix, opacity float64) {
	var options ebiten.DrawImageOptions
	for column, v := range [...]geom.Vec2{m.X, m.Y, m.Origin} {
		options.GeoM.SetElement(0, column, v.X)
		options.GeoM.SetElement(1, column, v.Y)
	}
	options.ColorScale.ScaleAlpha(float32(opacity))
	if m != paint.Shift(math.Round(m.Origin.X), math.Round(m.Origin.Y)) {
		options.Filter = ebiten.FilterLinear
	}
	s.target.DrawImage(img.(texture).image, &options)
}

func (s *screen) Fill(r image.Rectangle, c color.NRGBA) {
	var options ebiten.DrawImageOptions
	options.GeoM.Scale(float64(r.Dx()), float64(r.Dy()))
	options.GeoM.Translate(float64(r.Min.X), float64(r.Min.Y))
	options.ColorScale.ScaleWithColor(c)
	s.target.DrawImage(s.white, &options)
}

type texture struct{ image *ebiten.Image }

func newTexture(img image.Image) texture {
	if img.Bounds().Empty() { // which Ebitengine panics at
		return texture{ebiten.NewImage(1, 1)}
	}
	return texture{ebiten.NewImageFromImage(img)}
}

func (t texture) Size() image.Point { return t.image.Bounds().Size() }
func (t texture) Release()          { t.image.Deallocate() }
