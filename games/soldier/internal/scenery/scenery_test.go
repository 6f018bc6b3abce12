package scenery

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/paint/painttest"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/realdata"
)

func load(t *testing.T, path string) *arena.Map {
	t.Helper()
	file, err := mapfile.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Map
}

func TestTrianglesMeetWithoutASeam(t *testing.T) {
	red := color.NRGBA{R: 200, A: 255}
	colors := [3]color.NRGBA{red, red, red}
	corners := [...]geom.Vec2{{X: -500, Y: -431}, {X: 517, Y: -500}, {X: 500, Y: 523}, {X: -533, Y: 500}}
	var fan []face
	for i, corner := range corners {
		fan = append(fan, newFace([3]geom.Vec2{{X: -31.3, Y: 40.7}, corner, corners[(i+1)%4]}, colors, 0))
	}
	tile := newRaster(1.7).render(fan, image.Pt(-tileSize, 0))
	for p := range cells(tile.Rect) {
		if got := tile.NRGBAAt(p.X, p.Y); got != red {
			t.Fatalf("pixel %v is %v, want %v", p, got, red)
		}
	}
}

func TestColoursBlendAcrossATriangle(t *testing.T) {
	f := newFace([3]geom.Vec2{{Y: 100}, {}, {X: 100}},
		[3]color.NRGBA{{B: 200, A: 255}, {R: 200, A: 255}, {G: 200, A: 255}}, 0)
	tile := newRaster(1).render([]face{f}, image.Point{})
	if got, want := tile.NRGBAAt(50, 10), (color.NRGBA{R: 78, G: 101, B: 21, A: 255}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := tile.NRGBAAt(60, 60); got.A != 0 {
		t.Errorf("a pixel outside is %v", got)
	}
}

func TestImagesStayBoundedAndAreAllReleased(t *testing.T) {
	screen := painttest.NewScreen(1280, 720)
	screen.Blind = true
	pen, s := paint.NewPen(screen), New(load(t, "../../maps/highfall.tmj"))
	for step := range 400 {
		before := screen.Images
		s.Draw(pen, paint.Shift(-float64(step%100*80), -float64(1200+step/100*500)).Scaled(3, 3))
		if made := screen.Images - before; step > 0 && made > 2*urgentPerFrame || screen.Images > 900 {
			t.Fatalf("frame %d made %d images, of %d held", step, made, screen.Images)
		}
	}
	s.Release()
	for range 4000 {
		pen.EndFrame()
	}
	if screen.Images != 0 {
		t.Errorf("%d images were never released", screen.Images)
	}
}

func TestSoldatMapsShowTheirGroundWithoutGlare(t *testing.T) {
	dir := realdata.Dir(t, "soldat-maps")
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entries {
		if !strings.EqualFold(filepath.Ext(e.Name()), ".pms") {
			continue
		}
		m := load(t, filepath.Join(dir, e.Name()))
		scale := tileSize / max(m.Max.X-m.Min.X, m.Max.Y-m.Min.Y)
		tile := newRaster(scale).render(dress(m), image.Pt(int(m.Min.X*scale), int(m.Min.Y*scale)))
		ground, white := 0, 0
		for p := range cells(tile.Rect) {
			if c := tile.NRGBAAt(p.X, p.Y); c.A > 128 {
				if ground++; min(c.R, c.G, c.B) > 225 {
					white++
				}
			}
		}
		if ground < 100 || white > ground/5 {
			t.Errorf("%s: %d pixels of ground, %d of them white", e.Name(), ground, white)
		}
	}
}
