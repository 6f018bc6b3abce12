package lettering

import (
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

// extent returns the box around the pixels of a colour.
func extent(img *image.RGBA, c color.NRGBA) (box image.Rectangle) {
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if img.RGBAAt(x, y) == color.RGBA(c) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestLineIsCentredWithinItsOutline(t *testing.T) {
	for _, size := range []float64{20, 48, 120} {
		line := Line("HIGH", size, paint.White)
		letters, outline := extent(line, paint.White), extent(line, paint.Ink)
		if letters.Empty() || !letters.Inset(-1).In(outline) || !outline.In(line.Rect.Inset(1)) {
			t.Errorf("size %v: letters %v, outline %v, image %v", size, letters, outline, line.Rect)
		}
		if off := letters.Min.Add(letters.Max).Sub(line.Rect.Max).Div(2); max(off.X, -off.X, off.Y, -off.Y) > 2 {
			t.Errorf("size %v: the letters are %v off centre", size, off)
		}
	}
}

func TestAnyTextMakesAnImageThatACardTakes(t *testing.T) {
	for _, text := range []string{"", "\x00\xff\n", "兵士🙂", strings.Repeat("W", 1000)} {
		if box := Line(text, 16, paint.White).Rect; box.Empty() || box.Dx() > maxWidth {
			t.Errorf("%.20q is %v", text, box)
		}
	}
}
