package paint

import (
	"image"
	"image/color"
	"math"

	"github.com/riposte-net/riposte/geom"
)

// Pen draws art and text on a back end. It keeps their images for as long as they are in use.
type Pen struct {
	Backend
	frame   int
	sprites map[spriteKey]*cached
	labels  map[labelKey]*cached
}

type spriteKey struct {
	art     *Art
	density float64
}

type labelKey struct {
	text  string
	size  float64
	color color.NRGBA
}

type cached struct {
	Image
	corner geom.Vec2 // of a sprite, in pixels from the art's origin
	used   int
}

// NewPen returns a pen for a back end.
func NewPen(b Backend) *Pen {
	return &Pen{Backend: b, sprites: map[spriteKey]*cached{}, labels: map[labelKey]*cached{}}
}

// EndFrame releases the images that have not been drawn for a while.
func (p *Pen) EndFrame() {
	const sweepFrames, labelFrames, spriteFrames = 60, 600, 3600
	p.frame++
	if p.frame%sweepFrames == 0 {
		releaseUnused(p.labels, p.frame-labelFrames)
		releaseUnused(p.sprites, p.frame-spriteFrames)
	}
}

func releaseUnused[K comparable](cache map[K]*cached, since int) {
	for key, c := range cache {
		if c.used < since {
			c.Release()
			delete(cache, key)
		}
	}
}

// Art draws art through a matrix that takes its units to the screen's pixels.
func (p *Pen) Art(a *Art, m Matrix, opacity float64) {
	if opacity < 0.01 {
		return
	}
	key := spriteKey{a, softDensity}
	if a.shade == nil {
		// The next power of two is sharp, and near enough for bilinear filtering to skip no pixels.
		_, exp := math.Frexp(geom.Clamp(max(m.X.Len(), m.Y.Len())*1.1, 0.5, 63))
		key.density = math.Ldexp(1, exp)
	}
	c := p.sprites[key]
	if c == nil {
		img := a.rasterise(key.density)
		c = &cached{Image: p.Upload(img), corner: geom.V2(float64(img.Rect.Min.X), float64(img.Rect.Min.Y))}
		p.sprites[key] = c
	}
	c.used = p.frame
	p.Draw(c.Image, m.Scaled(1/key.density, 1/key.density).At(c.corner), min(opacity, 1))
}

// Blit draws an image pixel for pixel, which is the fastest way.
func (p *Pen) Blit(img Image, at image.Point) { p.Draw(img, Shift(float64(at.X), float64(at.Y)), 1) }

// Align says which part of a line of text is at its position: the share of its width to the left.
type Align float64

// The usual alignments.
const (
	Left   Align = 0
	Centre Align = 0.5
	Right  Align = 1
)

// Style is how text looks.
type Style struct {
	Size  float64     // pixels to the em
	Color color.NRGBA // fading its alpha costs nothing
	Align Align
}

// Write draws one line of text, centred vertically on at, and returns its width.
func (p *Pen) Write(text string, at geom.Vec2, s Style) float64 {
	if text == "" {
		return 0
	}
	img := p.label(text, s)
	w, h := float64(img.Size().X), float64(img.Size().Y)
	p.Draw(img, Shift(math.Round(at.X-w*float64(s.Align)), math.Round(at.Y-h/2)), float64(s.Color.A)/255)
	return w
}

// Measure returns the width that [Pen.Write] would.
func (p *Pen) Measure(text string, s Style) float64 {
	if text == "" {
		return 0
	}
	return float64(p.label(text, s).Size().X)
}

func (p *Pen) label(text string, s Style) Image {
	s.Color.A = 255
	key := labelKey{text, max(math.Round(s.Size), 1), s.Color}
	c := p.labels[key]
	if c == nil {
		c = &cached{Image: p.Text(text, key.size, key.color)}
		p.labels[key] = c
	}
	c.used = p.frame
	return c.Image
}
