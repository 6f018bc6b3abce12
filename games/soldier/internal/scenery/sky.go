package scenery

import (
	"image"
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// So that the mountains stay on the screen however tall the map is, they follow at most tallestPan screens of climb,
// and that more slowly than a run.
const tallestPan, verticalParallax = 2, 0.6

// sky is the background for one size of screen, in the colours of a map's sky.
type sky struct {
	middle     geom.Vec2 // of the map
	gradient   paint.Image
	starlight  float64
	sun, cloud *paint.Art
	crests     [len(ridges)]paint.Image
	feet       [len(ridges)]color.NRGBA
}

func newSky(b paint.Backend, top, horizon color.NRGBA, middle geom.Vec2) *sky {
	height := b.Size().Y
	s := &sky{
		middle:    middle,
		gradient:  b.Upload(gradientStrip(top, horizon, height)),
		starlight: geom.Clamp(float64(380-brightness(top))/160, 0, 1),
		sun:       paint.Glow(paint.Mix(horizon, paint.RGB(0xfff4d0), 0.7), horizon),
		cloud:     cloud(paint.Mix(horizon, paint.White, 0.45)),
	}
	dark, sunlight := paint.Mix(top, paint.Ink, 0.35), paint.Mix(horizon, paint.RGB(0xfff4d0), 0.5)
	for i, r := range ridges {
		s.feet[i] = paint.Mix(horizon, dark, r.shade-0.06)
		peak := paint.Mix(horizon, dark, r.shade+0.16)
		s.crests[i] = b.Upload(r.crest(i, float64(height), peak, paint.Mix(peak, sunlight, 0.3-0.3*r.shade), s.feet[i]))
	}
	return s
}

// skyColors keeps a map's sky from black and white, which would hide the soldiers, and lights the horizon enough for
// mountains to stand against it.
func skyColors(m *arena.Map) (top, horizon color.NRGBA) {
	top, horizon = paint.Mix(m.SkyTop, paint.RGB(0x34427c), 0.2), paint.Mix(m.SkyBottom, paint.RGB(0xd0a8b0), 0.2)
	top.A, horizon.A = 255, 255
	if brightness(horizon) < brightness(top)+100 {
		horizon = paint.Mix(paint.Mix(horizon, top, 0.6), paint.RGB(0xffe8d0), 0.25)
	}
	return top, horizon
}

func brightness(c color.NRGBA) int { return int(c.R) + 2*int(c.G) + int(c.B) }

// gradientStrip ends where the farthest ridge hides it, however low that has sunk.
func gradientStrip(top, horizon color.NRGBA, height int) *image.NRGBA {
	far := ridges[0]
	lowest := far.top + far.height + far.parallax*verticalParallax*tallestPan
	img := image.NewNRGBA(image.Rect(0, 0, tileSize, int(lowest*float64(height))+2))
	for y := range img.Rect.Dy() {
		fillRow(img, y, paint.Mix(top, horizon, float64(y)/float64(height)/0.68))
	}
	return img
}

// fillRow paints a row of pixels, and returns its bytes.
func fillRow(img *image.NRGBA, y int, c color.NRGBA) []byte {
	row := img.Pix[y*img.Stride:][:img.Stride]
	img.SetNRGBA(0, y, c)
	for done := 4; done < len(row); done *= 2 {
		copy(row[done:], row[:done])
	}
	return row
}

func cloud(c color.NRGBA) *paint.Art {
	return paint.Sketch(paint.Oval(c, 0, 0, 90, 5), paint.Dome(c, -32, 0, 30, 13), paint.Dome(c, 2, 0, 30, 21),
		paint.Dome(c, 38, 0, 28, 11), paint.Oval(c, 55, 9, 56, 3))
}

var sunDisc = paint.Sketch(paint.Oval(paint.RGB(0xfff6dc), 0, 0, 30, 30))

// draw takes the view in pixels from the map's origin.
func (s *sky) draw(pen *paint.Pen, view image.Rectangle, scale float64) {
	w, h := view.Dx(), float64(view.Dy())
	pan := geom.V2(float64(view.Min.X+view.Max.X), float64(view.Min.Y+view.Max.Y)).Scale(0.5).Sub(s.middle.Scale(scale))
	pan.Y = tallestPan * h * math.Tanh(pan.Y/(tallestPan*h))

	for x := 0; x < w; x += tileSize {
		pen.Blit(s.gradient, image.Pt(x, 0))
	}
	s.drawStars(pen, pan, float64(w), h)
	sun := paint.Shift(0.68*float64(w)-0.02*pan.X, 0.33*h-0.02*pan.Y).Scaled(h/720, h/720)
	pen.Art(s.sun, sun.Scaled(150, 150), 0.6)
	pen.Art(sunDisc, sun, 0.9)
	s.drawClouds(pen, pan, float64(w), h)

	top := func(i int) int { return int(ridges[i].top*h - ridges[i].parallax*verticalParallax*pan.Y) }
	for i, crest := range s.crests {
		size, hiddenFrom := crest.Size(), view.Dy()
		for x := -wrap(int(pan.X*ridges[i].parallax), size.X); x < w; x += size.X {
			pen.Blit(crest, image.Pt(x, top(i)))
		}
		if i+1 < len(ridges) {
			hiddenFrom = top(i+1) + s.crests[i+1].Size().Y
		}
		if foot := top(i) + size.Y; foot < hiddenFrom {
			pen.Fill(image.Rect(0, foot, w, hiddenFrom), s.feet[i])
		}
	}
}

var star = paint.Glow(paint.White, paint.RGB(0xc8d8ff))

func (s *sky) drawStars(pen *paint.Pen, pan geom.Vec2, w, h float64) {
	const stars = 28
	for i := range stars {
		height, size := scatter(i, 51), h/720*(1.4+1.6*scatter(i, 52))
		at := paint.Shift(w*(float64(i)+scatter(i, 50))/stars-0.01*pan.X, 0.36*h*height-0.01*pan.Y)
		pen.Art(star, at.Scaled(size, size), s.starlight*(1-0.85*height))
	}
}

func (s *sky) drawClouds(pen *paint.Pen, pan geom.Vec2, w, h float64) {
	const clouds = 6
	span := w + h
	for i := range clouds {
		nearness := scatter(i, 40)
		drift, size := pan.Scale(0.03+0.04*nearness), h/720*(0.8+0.9*nearness)
		x := float64(wrap(int(span*float64(i)/clouds-drift.X), int(span))) - h/2
		y := h*(0.1+0.3*scatter(i, 41)) - drift.Y
		pen.Art(s.cloud, paint.Shift(x, y).Scaled(size*float64(i%2*2-1), size), 0.16+0.14*nearness)
	}
}

func (s *sky) release() {
	s.gradient.Release()
	for _, crest := range s.crests {
		crest.Release()
	}
}
