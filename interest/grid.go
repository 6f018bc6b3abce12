// Package interest answers the questions that decide what a player is sent: what is near them, what is in front of
// them, and what is behind a wall. Use it from riposte.Game.Interest, and keep its indexes in a riposte.Scratch.
package interest

import (
	"iter"
	"math"
	"slices"

	"github.com/riposte-net/riposte/geom"
)

// Grid finds the points near another. It is filled afresh for each snapshot, which costs tens of nanoseconds a point
// and, once it has seen its largest load, no allocation. Keep what never moves in a second Grid that is filled once.
// For a world in three dimensions, use the two that run along the ground.
//
// The zero value is empty and ready. It picks its own cells, from the spread of its points. A query may
// rebuild it, so one goroutine uses it at a time.
type Grid[K any] struct {
	added  []point[K]
	sorted []point[K] // by cell, row after row
	starts []int32    // where each cell's points start, and then where the last one's end

	built         bool
	low, high     geom.Vec2 // the points' bounds
	perUnit       float64   // cells
	columns, rows int
}

type point[K any] struct {
	at  geom.Vec2
	key K
}

// pointsPerCell balances the rows that a query visits against the points that it tests in vain.
const pointsPerCell = 4

// Reset empties the grid.
func (g *Grid[K]) Reset() { g.added, g.built = g.added[:0], false }

// Len returns the number of points.
func (g *Grid[K]) Len() int { return len(g.added) }

// Add puts a point in the grid, unless it is not finite.
func (g *Grid[K]) Add(key K, at geom.Vec2) {
	if math.Abs(at.X)+math.Abs(at.Y) <= math.MaxFloat64 {
		g.added, g.built = append(g.added, point[K]{at, key}), false
	}
}

// Near ranges over the points within a radius of a centre, the edge included, each with its place.
// The grid must not change meanwhile.
func (g *Grid[K]) Near(centre geom.Vec2, radius float64) iter.Seq2[K, geom.Vec2] {
	return func(yield func(K, geom.Vec2) bool) { g.near(centre, radius, yield) }
}

func (g *Grid[K]) near(centre geom.Vec2, radius float64, yield func(K, geom.Vec2) bool) {
	if !g.built {
		g.build()
	}
	// A little slack keeps rounding from losing a point that is on the edge of both the circle and a cell.
	slack := geom.Mul(radius, 1+1e-9)
	reach := geom.V2(slack, slack)
	from, to := centre.Sub(reach), centre.Add(reach)
	if to.X < g.low.X || to.Y < g.low.Y || from.X > g.high.X || from.Y > g.high.Y {
		return
	}
	left, top := g.cell(from)
	right, bottom := g.cell(to)
	for row := top; row <= bottom && radius >= 0 && left <= right; row++ {
		for _, p := range g.sorted[g.starts[row*g.columns+left]:g.starts[row*g.columns+right+1]] {
			if p.at.Sub(centre).LenSq() <= radius*radius && !yield(p.key, p.at) {
				return
			}
		}
	}
}

func (g *Grid[K]) cell(at geom.Vec2) (column, row int) {
	index := func(offset float64, count int) int {
		if i := offset * g.perUnit; i > 0 {
			return int(min(i, float64(count-1)))
		}
		return 0
	}
	return index(at.X-g.low.X, g.columns), index(at.Y-g.low.Y, g.rows)
}

// build sorts the points by counting them into cells.
func (g *Grid[K]) build() {
	g.layOut()
	cells := g.columns * g.rows
	// There are never more cells than this, so the slices grow only with the points.
	g.starts = slices.Grow(g.starts[:0], cap(g.added)+4)[:cells+1]
	g.sorted = slices.Grow(g.sorted[:0], cap(g.added))[:len(g.added)]
	clear(g.starts)
	for i := range g.added {
		column, row := g.cell(g.added[i].at)
		g.starts[row*g.columns+column]++
	}
	for cell := range cells {
		g.starts[cell+1] += g.starts[cell]
	}
	for i := len(g.added) - 1; i >= 0; i-- {
		column, row := g.cell(g.added[i].at)
		start := &g.starts[row*g.columns+column]
		*start--
		g.sorted[*start] = g.added[i]
	}
	g.built = true
}

func (g *Grid[K]) layOut() {
	g.perUnit, g.columns, g.rows = 0, 1, 1
	if len(g.added) == 0 {
		return
	}
	low, high := g.added[0].at, g.added[0].at
	for i := range g.added {
		at := g.added[i].at
		low, high = geom.V2(min(low.X, at.X), min(low.Y, at.Y)), geom.V2(max(high.X, at.X), max(high.Y, at.Y))
	}
	size, cells := high.Sub(low), float64(len(g.added))/pointsPerCell
	// The second bound is for points along a line, which have no area.
	side := max(math.Sqrt(size.X*size.Y/cells), max(size.X, size.Y)/cells)
	g.low, g.high = low, high
	if side > 1e-300 && side <= math.MaxFloat64 {
		g.perUnit, g.columns, g.rows = 1/side, int(size.X/side)+1, int(size.Y/side)+1
	}
}
