package mapfile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/riposte-net/riposte/geom"
)

const (
	maxCorners = 1000
	// sliver is twice the area below which three corners count as a straight line.
	sliver = 1e-6
)

// triangulate cuts a polygon, convex or not and of either winding, into triangles by clipping its ears.
func triangulate(outline []geom.Vec2) ([][3]geom.Vec2, error) {
	if len(outline) > maxCorners {
		return nil, fmt.Errorf("it has %d corners: split it into polygons of at most %d", len(outline), maxCorners)
	}
	ring := slices.Clone(outline)
	if at, crossed := crossing(ring); crossed {
		return nil, fmt.Errorf("its outline crosses itself near (%.0f, %.0f): untangle it there", at.X, at.Y)
	}
	if area(ring) < 0 {
		slices.Reverse(ring)
	}
	var triangles [][3]geom.Vec2
	for i, skipped := 0, 0; len(ring) >= 3; i %= len(ring) {
		a, b, c := ring[(i+len(ring)-1)%len(ring)], ring[i], ring[(i+1)%len(ring)]
		switch bend := turn(a, b, c); {
		case bend > sliver && !holdsAny(a, b, c, ring):
			triangles = append(triangles, [3]geom.Vec2{a, b, c})
			fallthrough
		case -sliver <= bend && bend <= sliver:
			ring = slices.Delete(ring, i, i+1)
			// Where ears are plenty, moving on avoids one long fan. Where they are scarce, the next is beside the last.
			if skipped > 0 {
				i += len(ring) - 2
			}
			skipped = 0
		case skipped > len(ring):
			return nil, errors.New("its outline overlaps itself: split it into simpler polygons")
		default:
			skipped++
		}
		i++
	}
	if len(triangles) == 0 {
		return nil, errors.New("it has no area: give it a size, or delete it")
	}
	return triangles, nil
}

// turn is twice the signed area of a triangle.
func turn(a, b, c geom.Vec2) float64 { return b.Sub(a).Cross(c.Sub(a)) }

func area(ring []geom.Vec2) (twice float64) {
	for i := 2; i < len(ring); i++ {
		twice += turn(ring[0], ring[i-1], ring[i])
	}
	return twice
}

// holdsAny reports whether any of the points, other than its own corners, is in or on the triangle.
func holdsAny(a, b, c geom.Vec2, points []geom.Vec2) bool {
	return slices.ContainsFunc(points, func(p geom.Vec2) bool {
		return turn(c, a, p) >= -sliver && turn(a, b, p) >= -sliver && turn(b, c, p) >= -sliver &&
			p != a && p != b && p != c
	})
}

// crossing finds a point where two edges pass through each other.
func crossing(ring []geom.Vec2) (geom.Vec2, bool) {
	opposite := func(s, t float64) bool { return min(s, t) < -sliver && max(s, t) > sliver }
	for i, a := range ring {
		b := ring[(i+1)%len(ring)]
		for j := i + 2; j < len(ring); j++ {
			c, d := ring[j], ring[(j+1)%len(ring)]
			if s, t := turn(c, d, a), turn(c, d, b); opposite(s, t) && opposite(turn(a, b, c), turn(a, b, d)) {
				return a.Lerp(b, s/(s-t)), true
			}
		}
	}
	return geom.Vec2{}, false
}
