package scenery

import (
	"image"
	"iter"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

const (
	tileSize       = 128 // pixels
	urgentPerFrame = 12  // tiles baked in a frame that lacks some
	aheadPerFrame  = 2   // tiles baked in a frame before they are needed
	spareTiles     = 600 // kept off the screen, at 64 kB each
)

// tiles is the terrain at one scale, cut into squares.
type tiles struct {
	faces  []face
	raster *raster
	baked  map[image.Point]paint.Image // nil where there is only sky
}

func newTiles(faces []face, scale float64) *tiles {
	return &tiles{faces: faces, raster: newRaster(scale), baked: map[image.Point]paint.Image{}}
}

// prepare bakes a frame's share of the tiles in and around some cells, and reports whether all those in them are ready.
func (t *tiles) prepare(b paint.Backend, visible image.Rectangle) bool {
	work := 0
	for cell := range cells(visible) {
		work += t.bake(b, cell)
		if work == urgentPerFrame {
			return false
		}
	}
	for ring := 1; ring <= 2; ring++ {
		for cell := range cells(visible.Inset(-ring)) {
			if work >= aheadPerFrame {
				return true
			}
			work += t.bake(b, cell)
		}
	}
	return true
}

// bake makes sure of one tile, and returns how many images that took.
func (t *tiles) bake(b paint.Backend, cell image.Point) int {
	if _, done := t.baked[cell]; done {
		return 0
	}
	t.baked[cell] = nil
	pixels := t.raster.render(t.faces, cell.Mul(tileSize))
	if pixels == nil {
		return 0
	}
	t.baked[cell] = b.Upload(pixels)
	return 1
}

// trim releases the distant tiles, if there are too many.
func (t *tiles) trim(visible image.Rectangle) {
	near := visible.Inset(-3)
	if len(t.baked) <= near.Dx()*near.Dy()+spareTiles {
		return
	}
	t.releaseOutside(near)
}

func (t *tiles) release() { t.releaseOutside(image.Rectangle{}) }

func (t *tiles) releaseOutside(keep image.Rectangle) {
	for cell, img := range t.baked {
		if cell.In(keep) {
			continue
		}
		if img != nil {
			img.Release()
		}
		delete(t.baked, cell)
	}
}

// cellsOver returns the squares of some size that a rectangle of pixels touches.
func cellsOver(r image.Rectangle, size float64) image.Rectangle {
	cell := func(pixel int) int { return int(math.Floor(float64(pixel) / size)) }
	return image.Rect(cell(r.Min.X), cell(r.Min.Y), cell(r.Max.X-1)+1, cell(r.Max.Y-1)+1)
}

func cells(r image.Rectangle) iter.Seq[image.Point] {
	return func(yield func(image.Point) bool) {
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				if !yield(image.Pt(x, y)) {
					return
				}
			}
		}
	}
}
