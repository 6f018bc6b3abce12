package paint_test

import (
	"image/color"
	"math"
	"strconv"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/paint/painttest"
	"github.com/riposte-net/riposte/geom"
)

func TestArtIsSharpAndInPlaceAtAnyScale(t *testing.T) {
	bar := paint.Sketch(paint.Box(paint.White, 1, -1, 4, 2))
	for _, scale := range []int{2, 5, 30} {
		screen := painttest.NewScreen(200, 200)
		paint.NewPen(screen).Art(bar, paint.Shift(100, 10).Scaled(float64(scale), float64(scale)).Turned(math.Pi/2), 1)
		end := 10 + 5*scale
		if in, out := screen.Pixels.RGBAAt(100, end-2), screen.Pixels.RGBAAt(100, end+1); in.A != 255 || out.A != 0 {
			t.Errorf("at scale %d the end of the bar goes from %v to %v", scale, in, out)
		}
	}
}

func TestPenKeepsOnlyTheImagesInUse(t *testing.T) {
	screen := painttest.NewScreen(8, 8)
	pen := paint.NewPen(screen)
	for frame := range 5000 {
		pen.Write("fading", geom.Vec2{}, paint.Style{Size: 12, Color: color.NRGBA{A: uint8(frame)}})
		pen.EndFrame()
	}
	if screen.Images != 1 {
		t.Errorf("one fading label took %d images", screen.Images)
	}
	for frame := range 5000 {
		pen.Write(strconv.Itoa(frame), geom.Vec2{}, paint.Style{Size: 12})
		pen.EndFrame()
	}
	if screen.Images > 700 {
		t.Errorf("%d images are held for labels that are long gone", screen.Images)
	}
}
