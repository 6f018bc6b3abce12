package arena

import (
	"math"

	"github.com/riposte-net/riposte/geom"
)

// A shape collides at touch from a surface, but is stopped a whole skin away. Sliding in the gap between the two, it
// cannot catch on the seam between neighbouring triangles, and rounding its position cannot bury it.
const (
	skin  = 1.0 / 8
	touch = skin / 4
)

// Contact is where a sweep ended.
type Contact struct {
	Pos    geom.Vec2
	Share  float64   // of the move that was made, from 0 to 1
	Normal geom.Vec2 // of the surface that was hit
	Kind   Kind
}

// Sweep moves a shape along a straight line until it hits terrain. No speed can carry it through a wall.
func (m *Map) Sweep(shape Shape, from, move geom.Vec2) (c Contact, hit bool) {
	to := from.Add(move)
	c.Share = 1
	// A long move is searched piece by piece, to visit only the cells along it and to stop at the first wall.
	pieces := int(max(math.Abs(move.X), math.Abs(move.Y))/cellSize) + 1
	for i, a := 1, from; i <= pieces; i++ {
		done := float64(i) / float64(pieces)
		b := from.Add(move.Scale(done))
		for cell := range m.grid.over(lower(a, b), upper(a, b)) {
			for _, index := range m.grid.cells[cell] {
				s := &m.solids[index]
				if !s.stops.has(shape) {
					continue
				}
				if share, normal, ok := s.sweep(shape, from, to); ok && share < c.Share {
					c.Share, c.Normal, c.Kind, hit = share, normal, s.kind, true
				}
			}
		}
		a = b
		if c.Share < done {
			break
		}
	}
	if hit {
		c.Share = max(0, c.Share+(skin-touch)/c.Normal.Dot(move))
	}
	c.Pos = from.Add(move.Scale(c.Share))
	return c, hit
}

// Clear reports whether a shape can go straight from one point to another.
func (m *Map) Clear(shape Shape, from, to geom.Vec2) bool {
	_, hit := m.Sweep(shape, from, to.Sub(from))
	return !hit
}

// Fits reports whether a shape at p is outside all terrain.
func (m *Map) Fits(shape Shape, p geom.Vec2) bool { return m.hasRoom(shape, p, touch/2) }

func (m *Map) hasRoom(shape Shape, p geom.Vec2, gap float64) bool {
	for _, index := range m.grid.at(p) {
		if s := &m.solids[index]; s.stops.has(shape) {
			if _, _, inside := s.within(shape, p, gap); inside {
				return false
			}
		}
	}
	return true
}

// Ease restores the gap between a shape and the surfaces that it has crept up to. Call it once a tick, before moving.
func (m *Map) Ease(shape Shape, p geom.Vec2) geom.Vec2 {
	for _, index := range m.grid.at(p) {
		if s := &m.solids[index]; s.stops.has(shape) {
			normal, height, near := s.within(shape, p, skin/2)
			// In a wedge there may not be room for the whole gap on both sides.
			for push := min(skin-height, skin); near && push > touch/8; push /= 2 {
				if eased := p.Add(normal.Scale(push)); m.hasRoom(shape, eased, touch) {
					p = eased
					break
				}
			}
		}
	}
	return p
}
