// Package scenery draws what never moves: a map's terrain, and the sky and mountains behind it.
package scenery

import (
	"image"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

// coarseness is how many times larger the pixels of the stand-in terrain are.
const coarseness = 4

// Scenery draws one map, and keeps the images for that.
type Scenery struct {
	arena *arena.Map
	faces []face
	// Surfaces is where the terrain meets the air.
	Surfaces []Surface

	size         image.Point
	scale        float64
	sky          *sky
	fine, coarse *tiles
}

// New returns the scenery of a map.
func New(m *arena.Map) *Scenery {
	open := surfaces(m)
	return &Scenery{arena: m, faces: dress(m, open), Surfaces: open}
}

// Draw covers the screen. The camera, from map units to pixels, may only scale evenly and move by whole pixels.
//
// Terrain is rasterised in tiles as it comes near the screen, a few each frame. After a jump of the camera, coarse
// tiles stand in until the sharp ones are ready, so that no frame is long.
func (s *Scenery) Draw(pen *paint.Pen, camera paint.Matrix) {
	size, scale := pen.Size(), camera.X.X
	if size != s.size || scale != s.scale {
		s.Release()
		s.size, s.scale = size, scale
		top, horizon := skyColors(s.arena)
		s.sky = newSky(pen, top, horizon, s.arena.Min.Lerp(s.arena.Max, 0.5))
		s.fine, s.coarse = newTiles(s.faces, scale), newTiles(s.faces, scale/coarseness)
	}
	origin := image.Pt(int(camera.Origin.X), int(camera.Origin.Y))
	view := image.Rectangle{Max: size}.Sub(origin)
	s.sky.draw(pen, view, scale)

	visible := cellsOver(view, tileSize)
	if !s.fine.prepare(pen, visible) {
		s.drawCoarse(pen, view)
	}
	for cell := range cells(visible) {
		if img := s.fine.baked[cell]; img != nil {
			pen.Blit(img, cell.Mul(tileSize).Add(origin))
		}
	}
	s.fine.trim(visible)
}

func (s *Scenery) drawCoarse(pen *paint.Pen, view image.Rectangle) {
	visible := cellsOver(view, tileSize*coarseness)
	for cell := range cells(visible) {
		s.coarse.bake(pen, cell)
		if img := s.coarse.baked[cell]; img != nil {
			at := cell.Mul(tileSize * coarseness).Sub(view.Min)
			pen.Draw(img, paint.Shift(float64(at.X), float64(at.Y)).Scaled(coarseness, coarseness), 1)
		}
	}
	s.coarse.trim(visible)
}

// Release frees the images. The scenery can still be drawn, and then makes them again.
func (s *Scenery) Release() {
	if s.sky != nil {
		s.sky.release()
		s.fine.release()
		s.coarse.release()
	}
	*s = Scenery{arena: s.arena, faces: s.faces, Surfaces: s.Surfaces}
}
