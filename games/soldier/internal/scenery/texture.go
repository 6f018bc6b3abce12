package scenery

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

// A pattern is what a surface is marked with. Each kind of terrain that acts differently has its own, so that telling
// them apart does not rest on colour, which maps choose and not every player sees.
type pattern uint8

const (
	plain pattern = iota
	stone
	farStone
	magma
	glaze
	stripes
	crosses
	chevrons
	grille
	shimmer

	patternCount
)

// A weave gives how much lighter a point is, in 128ths, for x and y from 0 to 1. It repeats after span map units.
type weave struct {
	span  float64
	light func(x, y float64) float64
}

var weaves = [patternCount]weave{
	plain: {1, func(_, _ float64) float64 { return 0 }},
	stone: {240, func(x, y float64) float64 {
		light, rise, gap := cobble(x, y)
		return 18*light + 10*rise - 22*max(1-gap/0.07, 0) + 8*max(1-math.Abs(gap-0.11)/0.05, 0)*math.Copysign(1, rise)
	}},
	farStone: {320, func(x, y float64) float64 {
		light, rise, gap := cobble(x, y)
		return 12*light + 6*rise - 13*max(1-gap/0.06, 0)
	}},
	magma: {150, func(x, y float64) float64 {
		light, _, gap := cobble(x, y)
		return 20*light - 52 + 170*math.Exp(-gap*7)
	}},
	glaze:   {44, func(x, y float64) float64 { return 26*band(x+y, 0.16) + 20*band(x+y+0.17, 0.035) - 6 }},
	stripes: {14, func(x, y float64) float64 { return 25 - 105*band(x+y, 0.5) }},
	crosses: {12, func(x, y float64) float64 {
		return 85*max(band(x, 0.18)*band(y, 0.56), band(x, 0.56)*band(y, 0.18)) - 12
	}},
	chevrons: {12, func(x, y float64) float64 { return 75*band(y-math.Abs(x-0.5), 0.35) - 30 }},
	grille:   {9, func(x, y float64) float64 { return 95*max(band(x+y, 0.22), band(x-y, 0.22)) - 55 }},
	shimmer:  {5, func(_, y float64) float64 { return 60*band(y, 0.4) - 15 }},
}

// band is 1 within a width of each whole number and a half, and 0 elsewhere, with a soft edge.
func band(x, width float64) float64 {
	return geom.Clamp((width/2-math.Abs(x-math.Floor(x)-0.5))/min(width/4, 0.05)+0.5, 0, 1)
}

// texture is a weave at one scale.
type texture struct {
	weave
	rows [][]int8 // made on first use, each a tile longer than the weave so that a span never wraps
}

func newTexture(w weave, scale float64) texture {
	return texture{w, make([][]int8, max(int(w.span*scale), 1))}
}

// row returns the texture from a pixel rightward, for the width of a tile.
func (t *texture) row(x, y int) []int8 {
	size := len(t.rows)
	y = wrap(y, size)
	if t.rows[y] == nil {
		row := make([]int8, size+tileSize)
		for x := range row {
			if x < size {
				row[x] = int8(geom.Clamp(t.light(float64(x)/float64(size), float64(y)/float64(size)), -128, 127))
			} else {
				row[x] = row[x-size]
			}
		}
		t.rows[y] = row
	}
	return t.rows[y][wrap(x, size):]
}

const rockColumns, rockRows = 9, 16

type rock struct {
	geom.Vec2
	light float64
}

// rocks has a border that repeats the far side.
var rocks = func() (grid [rockRows + 2][rockColumns + 2]rock) {
	for y := range grid {
		for x := range grid[y] {
			id := wrap(y-1, rockRows)*rockColumns + wrap(x-1, rockColumns)
			centre := geom.V2(float64(x)-0.9+0.8*scatter(id, 1), float64(y)-0.9+0.8*scatter(id, 2))
			grid[y][x] = rock{centre, scatter(id, 3) - 0.5}
		}
	}
	return grid
}()

// cobble finds the rock that a point is on: its shade, how far above its centre the point is, and how far from a crack.
func cobble(x, y float64) (light, rise, gap float64) {
	x, y = x*rockColumns, y*rockRows
	var nearest *rock
	first, second := 9.0, 9.0
	for j := range 3 {
		for i := range 3 {
			r := &rocks[int(y)+j][int(x)+i]
			if d := (r.X-x)*(r.X-x) + (r.Y-y)*(r.Y-y); d < first {
				nearest, first, second = r, d, first
			} else if d < second {
				second = d
			}
		}
	}
	return nearest.light, nearest.Y - y, math.Sqrt(second) - math.Sqrt(first)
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
