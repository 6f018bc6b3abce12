// Package lettering rasterises outlined text, as a browser's canvas does for the page.
package lettering

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

// maxWidth cuts a line off, in pixels. Every graphics card takes an image this wide.
const maxWidth = 4000

var bold = must(opentype.Parse(gobold.TTF))

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Line returns the picture that [paint.Backend.Text] describes. A letter that the face lacks is drawn as a box.
func Line(text string, size float64, fill color.NRGBA) *image.RGBA {
	face := must(opentype.NewFace(bold, &opentype.FaceOptions{Size: size, DPI: 72}))
	outline := max(size/12, 1.2)
	width := float64(font.MeasureString(face, text)) / 64
	box := image.Rect(0, 0, min(int(math.Ceil(width+2*outline))+2, maxWidth), int(size*1.5)+2)

	letters := image.NewAlpha(box)
	start := fixed.P(int(math.Round(outline))+1, int(math.Round(float64(box.Dy())/2+0.35*size)))
	(&font.Drawer{Dst: letters, Src: image.Opaque, Face: face, Dot: start}).DrawString(text)

	line := image.NewRGBA(box)
	draw.DrawMask(line, box, image.NewUniform(paint.Ink), box.Min, swell(letters, outline), box.Min, draw.Over)
	draw.DrawMask(line, box, image.NewUniform(fill), box.Min, letters, box.Min, draw.Over)
	return line
}

// swell returns a mask grown by a radius on every side, with a smooth edge. Copies around the rim are enough,
// since bold strokes are wider than the radius.
func swell(mask *image.Alpha, radius float64) *image.Alpha {
	swollen := image.NewAlpha(mask.Rect)
	copy(swollen.Pix, mask.Pix)
	reach := int(math.Ceil(radius))
	for dy := -reach; dy <= reach; dy++ {
		for dx := -reach; dx <= reach; dx++ {
			if cover := radius + 1 - math.Hypot(float64(dx), float64(dy)); cover > 0 && cover <= 2 {
				stamp(swollen, mask, image.Pt(dx, dy), int(min(cover, 1)*256))
			}
		}
	}
	return swollen
}

// stamp raises dst to a shifted copy of src, whose strength is in 256ths.
func stamp(dst, src *image.Alpha, shift image.Point, strength int) {
	r := dst.Rect.Intersect(src.Rect.Add(shift))
	for y := r.Min.Y; y < r.Max.Y; y++ {
		to := dst.Pix[dst.PixOffset(r.Min.X, y):][:r.Dx()]
		from := src.Pix[src.PixOffset(r.Min.X-shift.X, y-shift.Y):]
		for x := range to {
			to[x] = max(to[x], uint8(int(from[x])*strength>>8))
		}
	}
}
