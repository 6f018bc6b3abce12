package scenery

import (
	"hash/maphash"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/paint/painttest"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/testing/realdata"
)

func load(t *testing.T, path string) *arena.Map {
	t.Helper()
	file, err := mapfile.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Map
}

func box(kind arena.Kind, left, top, right, bottom float64) []arena.Triangle {
	triangles := maptest.Box(kind, left, top, right, bottom)
	for i := range triangles {
		triangles[i].Colors = [3]color.NRGBA{paint.White, paint.White, paint.White}
	}
	return triangles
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
	pen, s := paint.NewPen(screen), New(load(t, "../maps/highfall.tmj"))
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
		tile := newRaster(scale).render(New(m).faces, image.Pt(int(m.Min.X*scale), int(m.Min.Y*scale)))
		ground, white := 0, 0
		for p := range cells(tile.Rect) {
			if c := tile.NRGBAAt(p.X, p.Y); c.A > 128 {
				ground++
				if min(c.R, c.G, c.B) > 225 {
					white++
				}
			}
		}
		if ground < 100 || white > ground/5 {
			t.Errorf("%s: %d pixels of ground, %d of them white", e.Name(), ground, white)
		}
	}
}

func TestSpecialTerrainIsToldApartWithoutColour(t *testing.T) {
	seen, seed := map[uint64]arena.Kind{}, maphash.MakeSeed()
	for _, kind := range []arena.Kind{
		arena.Solid, arena.BulletsOnly, arena.SoldiersOnly, arena.Decor, arena.Ice, arena.Deadly, arena.Hurts,
		arena.Heals, arena.Lava, arena.Bouncy, arena.Explodes,
	} {
		m := maptest.New(t, 0, geom.V2(500, 0), box(kind, 0, 12, 64, 64), box(arena.Solid, 400, 0, 600, 9))
		faces := New(m).faces
		for i := range faces {
			for corner := range faces[i].colors {
				faces[i].colors[corner] = [4]float64{128, 128, 128, 255}
			}
		}
		marks := maphash.Bytes(seed, newRaster(2).render(faces, image.Point{}).Pix)
		if other, same := seen[marks]; same {
			t.Errorf("in grey, terrain of type %d looks like type %d", kind, other)
		}
		seen[marks] = kind
	}
}

func TestOnlyTerrainInTheOpenHasASurface(t *testing.T) {
	m := maptest.New(t, 0, geom.V2(10, 0), box(arena.Solid, 0, 0, 100, 40), box(arena.Lava, 40, -8, 60, 8))
	floors := map[arena.Kind]float64{}
	for _, s := range New(m).Surfaces {
		if s.floor() {
			floors[s.Kind] += s.A.Dist(s.B)
		}
	}
	if math.Round(floors[arena.Solid]) != 80 || math.Round(floors[arena.Lava]) != 20 {
		t.Errorf("the lengths of floor, by type, are %v", floors)
	}
}

func TestTheSkyCoversTheScreenAtAnyHeight(t *testing.T) {
	s := New(maptest.New(t, 0, geom.Vec2{}, box(arena.Solid, -10, 0, 10, 10)))
	screen := painttest.NewScreen(300, 170)
	pen := paint.NewPen(screen)
	for _, y := range []float64{-9000, -300, 0, 300, 9000} {
		clear(screen.Pixels.Pix)
		s.Draw(pen, paint.Shift(7*y, y))
		if !screen.Pixels.Opaque() {
			t.Errorf("with the map's origin at y = %v, the last frame shows through", y)
		}
	}
}
