package arena

import (
	"fmt"
	"iter"

	"github.com/riposte-net/riposte/geom"
)

const (
	cellSize = 64
	// reach is more than any shape extends from its position, skin included.
	reach = StandHeight + 1
	// These two bound the time of a sweep and the memory of a map.
	maxPerCell = 512
	maxEntries = 1 << 21
)

// grid lists, for each square of the map, the solids that a shape positioned in that square could touch.
type grid struct {
	origin     geom.Vec2
	cols, rows int
	cells      [][]uint16
}

func (g *grid) fill(solids []solid, lo, hi geom.Vec2) error {
	margin := geom.V2(reach, reach)
	g.origin = lo.Sub(margin)
	size := hi.Add(margin).Sub(g.origin)
	g.cols, g.rows = int(size.X/cellSize)+1, int(size.Y/cellSize)+1
	g.cells = make([][]uint16, g.cols*g.rows)
	entries := 0
	for i := range solids {
		s := &solids[i]
		for c := range g.over(s.min.Sub(margin), s.max.Add(margin)) {
			entries++
			centre := g.origin.Add(geom.V2(float64(c%g.cols)+0.5, float64(c/g.cols)+0.5).Scale(cellSize))
			if _, _, near := s.within(Standing, centre, cellSize*diagonal+1); near {
				g.cells[c] = append(g.cells[c], uint16(i))
			}
			if len(g.cells[c]) > maxPerCell || entries > maxEntries {
				return fmt.Errorf("too many solid triangles overlap near (%.0f, %.0f): simplify the terrain there",
					centre.X, centre.Y)
			}
		}
	}
	return nil
}

// over yields the index of each cell that a box overlaps.
func (g *grid) over(lo, hi geom.Vec2) iter.Seq[int] {
	return func(yield func(int) bool) {
		x0, y0 := g.locate(lo)
		x1, y1 := g.locate(hi)
		for y := y0; y <= y1; y++ {
			for x := x0; x <= x1; x++ {
				if !yield(y*g.cols + x) {
					return
				}
			}
		}
	}
}

func (g *grid) at(p geom.Vec2) []uint16 {
	x, y := g.locate(p)
	return g.cells[y*g.cols+x]
}

// locate returns the cell nearest to p.
func (g *grid) locate(p geom.Vec2) (col, row int) {
	p = p.Sub(g.origin)
	return min(max(int(p.X/cellSize), 0), g.cols-1), min(max(int(p.Y/cellSize), 0), g.rows-1)
}
