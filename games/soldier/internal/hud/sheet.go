package hud

import (
	"image"
	"image/color"
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

var (
	bright = paint.RGB(0xfff8ec)
	dim    = paint.RGB(0xb8bcd4)
	gold   = paint.RGB(0xffd257)
	red    = paint.RGB(0xff5a4d)
	green  = paint.RGB(0x74e08a)
	blue   = paint.RGB(0x5cc8ff)
	glass  = paint.Fade(paint.Ink, 0.62)
	groove = paint.Fade(paint.White, 0.14)
)

// margin is the space between the HUD and the edges of the screen.
const margin = 16

// sheet is the screen in points. A point is a pixel at 1280x720, and grows with the screen.
type sheet struct {
	pen   *paint.Pen
	point float64 // in pixels
	w, h  float64
}

func newSheet(pen *paint.Pen) sheet {
	const narrowest, lowest = 960, 600 // what the layout needs
	w, h := float64(pen.Size().X), float64(pen.Size().Y)
	point := min(math.Sqrt(w*h/(1280*720)), w/narrowest, h/lowest)
	return sheet{pen, point, w / point, h / point}
}

func (s sheet) fromPixels(p geom.Vec2) (x, y float64) { return p.X / s.point, p.Y / s.point }

func (s sheet) at(x, y float64) paint.Matrix {
	return paint.Shift(x*s.point, y*s.point).Scaled(s.point, s.point)
}

func (s sheet) box(x, y, w, h float64, c color.NRGBA) {
	pixel := func(v float64) int { return int(math.Round(v * s.point)) }
	s.pen.Fill(image.Rect(pixel(x), pixel(y), pixel(x+w), pixel(y+h)), c)
}

// bar draws a gauge that is some share full.
func (s sheet) bar(x, y, w, h, share float64, c, back color.NRGBA) {
	s.box(x, y, w, h, back)
	s.box(x, y, w*geom.Clamp(share, 0, 1), h, c)
}

// text draws a line centred on the height y, and returns its width.
func (s sheet) text(text string, x, y, size float64, c color.NRGBA, align paint.Align) float64 {
	return s.pen.Write(text, geom.V2(x, y).Scale(s.point), paint.Style{Size: size * s.point, Color: c, Align: align}) /
		s.point
}

// gun draws a gun centred on a point.
func (s sheet) gun(g *figure.Gun, x, y, scale, opacity float64) {
	s.pen.Art(g.Art, s.at(x, y).Scaled(scale, scale).At(geom.V2(-(g.Butt+g.Muzzle)/2, -0.5)), opacity)
}

// A phrase is part of a line: words in one colour, or a gun.
type phrase struct {
	text  string
	color color.NRGBA
	gun   *figure.Gun
}

func (s sheet) widthOf(p phrase, size float64) float64 {
	if p.gun != nil {
		return (p.gun.Muzzle - p.gun.Butt + 4) * size / 6
	}
	return s.pen.Measure(p.text, paint.Style{Size: size * s.point, Color: p.color})/s.point + size/8
}

func (s sheet) lineWidth(line []phrase, size float64) (width float64) {
	for _, p := range line {
		width += s.widthOf(p, size)
	}
	return width
}

func (s sheet) line(line []phrase, x, y, size float64, align paint.Align, opacity float64) {
	x -= s.lineWidth(line, size) * float64(align)
	for _, p := range line {
		width := s.widthOf(p, size)
		if p.gun != nil {
			s.gun(p.gun, x+width/2, y, size/6, opacity)
		} else {
			s.text(p.text, x+width/2, y, size, paint.Fade(p.color, opacity), paint.Centre)
		}
		x += width
	}
}

// name returns a player's name in their colour.
func name(f *Frame, id riposte.PlayerID) phrase {
	p, present := f.Player(id)
	if !present {
		return phrase{text: "somebody", color: dim}
	}
	return phrase{text: shorten(p.Name, longestName), color: figure.Color(id)}
}

const longestName = 16

// shorten cuts text to some number of characters.
func shorten(text string, limit int) string {
	for i := range text {
		if limit--; limit < 0 {
			return text[:i] + "…"
		}
	}
	return text
}
