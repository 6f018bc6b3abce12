package scenery

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

const (
	stoneSpan               = 240 // map units after which the texture repeats
	stoneColumns, stoneRows = 9, 16
)

// stone is a texture of flat rocks with cracks between them: how much lighter each pixel is, in 256ths.
type stone struct {
	size    int
	rows    [][]int8 // made on first use, each a tile longer than size so that a span never wraps
	centres [stoneRows + 2][stoneColumns + 2]rock
}

type rock struct {
	geom.Vec2
	light float64
}

func newStone(scale float64) *stone {
	s := &stone{size: max(int(stoneSpan*scale), 1)}
	s.rows = make([][]int8, s.size)
	for y := range s.centres {
		for x := range s.centres[y] {
			id := wrap(y-1, stoneRows)*stoneColumns + wrap(x-1, stoneColumns)
			centre := geom.V2(float64(x)-0.9+0.8*scatter(id, 1), float64(y)-0.9+0.8*scatter(id, 2))
			s.centres[y][x] = rock{centre, 36 * (scatter(id, 3) - 0.5)}
		}
	}
	return s
}

// row returns the texture from a pixel rightward, for the width of a tile: a row, and the index to start at.
func (s *stone) row(x, y int) ([]int8, int) {
	y = wrap(y, s.size)
	if s.rows[y] == nil {
		row := make([]int8, s.size+tileSize)
		for x := range row {
			if x < s.size {
				row[x] = s.light(float64(x*stoneColumns)/float64(s.size), float64(y*stoneRows)/float64(s.size))
			} else {
				row[x] = row[x-s.size]
			}
		}
		s.rows[y] = row
	}
	return s.rows[y], wrap(x, s.size)
}

// light shades a point by the rock whose centre is nearest, and darkens it where two are equally near.
func (s *stone) light(x, y float64) int8 {
	var nearest *rock
	first, second := 9.0, 9.0
	for j := range 3 {
		for i := range 3 {
			r := &s.centres[int(y)+j][int(x)+i]
			if d := (r.X-x)*(r.X-x) + (r.Y-y)*(r.Y-y); d < first {
				nearest, first, second = r, d, first
			} else if d < second {
				second = d
			}
		}
	}
	crack := geom.Clamp(1-(math.Sqrt(second)-math.Sqrt(first))/0.07, 0, 1)
	return int8(nearest.light + 16*(nearest.Y-y) - 38*crack)
}

func wrap(i, n int) int { return (i%n + n) % n }

// scatter returns a number from 0 to 1 that looks random and depends only on its arguments.
func scatter(index, salt int) float64 {
	h := uint32(index)*0x9e3779b1 + uint32(salt)*0x7f4a7c15
	for range 3 {
		h = (h ^ h>>15) * 0x2c9277b5
	}
	return float64(h>>8) / (1 << 24)
}
