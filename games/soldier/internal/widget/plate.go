package widget

import (
	"image"
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

const plateRadius = 7

type corner struct {
	radius int // in pixels
	color  color.NRGBA
}

// Plate fills a rectangle with round corners. They are made for the screen's own pixels, so that they meet the
// straight parts without a seam.
func (s *Sheet) Plate(r Rect, c color.NRGBA) {
	box := s.pixels(r)
	radius := min(s.pixel(plateRadius), box.Dx()/3, box.Dy()/3)
	if radius < 1 || c.A == 0 {
		s.fill(box, c)
		return
	}
	in := box.Inset(radius)
	s.fill(image.Rect(in.Min.X, box.Min.Y, in.Max.X, in.Min.Y), c)
	s.fill(image.Rect(box.Min.X, in.Min.Y, box.Max.X, in.Max.Y), c)
	s.fill(image.Rect(in.Min.X, in.Max.Y, in.Max.X, box.Max.Y), c)
	xs, ys := [2]int{box.Min.X, in.Max.X}, [2]int{box.Min.Y, in.Max.Y}
	for i, img := range s.cornersOf(radius, c) {
		s.pen.Draw(img, paint.Shift(float64(xs[i%2]), float64(ys[i/2])), float64(c.A)/255)
	}
}

func (s *Sheet) cornersOf(radius int, c color.NRGBA) [4]paint.Image {
	c.A = 255
	images, made := s.corners[corner{radius, c}]
	if !made {
		for i := range images {
			centre := geom.V2(float64(1-i%2), float64(1-i/2)).Scale(float64(radius))
			images[i] = s.pen.Upload(quarterDisc(centre, radius, c))
		}
		s.corners[corner{radius, c}] = images
	}
	return images
}

func quarterDisc(centre geom.Vec2, radius int, c color.NRGBA) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, radius, radius))
	for y := range radius {
		for x := range radius {
			out := math.Hypot(float64(x)+0.5-centre.X, float64(y)+0.5-centre.Y) - float64(radius)
			img.SetNRGBA(x, y, paint.Fade(c, 0.5-out))
		}
	}
	return img
}

func (s *Sheet) releaseCorners() {
	for _, images := range s.corners {
		for _, img := range images {
			img.Release()
		}
	}
	clear(s.corners)
}
