package interest

import (
	"fmt"
	"math"

	"github.com/riposte-net/riposte/geom"
)

// Walls is the triangles that block sight, in a tree of bounding boxes. It never changes, so it belongs in a
// riposte.Level, and any number of goroutines may ask it at once. The zero value has no walls.
type Walls struct {
	triangles []triangle
	nodes     []node // each followed by those below it
}

type (
	vector   = [3]float64
	triangle [3]vector
	box      struct{ low, high vector }
)

type node struct {
	box
	first, end int32 // a leaf's triangles
	next       int32 // the first node that is not below this one
}

const (
	maxTriangles  = 1 << 24
	maxCoordinate = 1e15
	leafSize      = 4
	// maxDepth bounds the time to build from triangles that halving space barely parts. Below it, the list is halved.
	maxDepth = 48
	// margin widens boxes, as a share of their coordinates, by more than rounding can move a triangle.
	margin = 1e-12
)

// NewWalls builds the tree from up to 16 million triangles, whose coordinates are within ±1e15. Both sides of a
// triangle block sight. It keeps its own copy.
func NewWalls(triangles [][3]geom.Vec3) (*Walls, error) {
	return newWalls(len(triangles), func(i int) [3]geom.Vec3 { return triangles[i] })
}

func newWalls(count int, wall func(int) [3]geom.Vec3) (*Walls, error) {
	if count > maxTriangles {
		return nil, fmt.Errorf("%d walls are too many: the limit is %d", count, maxTriangles)
	}
	w := &Walls{triangles: make([]triangle, count)}
	for i := range count {
		for corner, at := range wall(i) {
			if !inRange(at) {
				return nil, fmt.Errorf("wall %d has a coordinate that is not a number within ±%g", i, maxCoordinate)
			}
			w.triangles[i][corner] = vector{at.X, at.Y, at.Z}
		}
	}
	if count > 0 {
		w.grow(0, count, 0)
	}
	return w, nil
}

func inRange(at geom.Vec3) bool {
	return math.Abs(at.X) <= maxCoordinate && math.Abs(at.Y) <= maxCoordinate && math.Abs(at.Z) <= maxCoordinate
}

// Clear reports whether no wall crosses the line between two points. Sight never slips through an edge or a corner that
// triangles share. Rounding may decide a line that ends on a wall or runs along one, so keep eyes and targets off them.
// A line with a NaN, or a coordinate past ±1e15, is not clear.
func (w *Walls) Clear(from, to geom.Vec3) bool {
	if !inRange(from) || !inRange(to) {
		return false
	}
	var line sightline
	line.aim(from, to)
	for i := 0; i < len(w.nodes); {
		n := &w.nodes[i]
		if !line.enters(&n.box) {
			i = int(n.next)
			continue
		}
		for t := n.first; t < n.end; t++ {
			if line.crosses(&w.triangles[t]) {
				return false
			}
		}
		i++
	}
	return true
}

// grow appends the subtree for a run of triangles, and returns its box.
func (w *Walls) grow(first, end, depth int) box {
	at, triangles := len(w.nodes), w.triangles[first:end]
	w.nodes = append(w.nodes, node{})
	var n node
	if len(triangles) <= leafSize {
		n = node{box: enclose(triangles), first: int32(first), end: int32(end)}
	} else {
		middle := first + len(triangles)/2
		if depth < maxDepth {
			middle = first + part(triangles)
		}
		n.box = w.grow(first, middle, depth+1)
		other := w.grow(middle, end, depth+1)
		n.include(other.low)
		n.include(other.high)
	}
	n.next = int32(len(w.nodes))
	w.nodes[at] = n
	return n.box
}

// part orders triangles about the middle of their widest spread, and returns how many come first: never none or all.
func part(triangles []triangle) int {
	spread := box{triangles[0].sum(), triangles[0].sum()}
	for i := range triangles {
		spread.include(triangles[i].sum())
	}
	axis, count := longest(sub(spread.high, spread.low)), 0
	middle := (spread.low[axis] + spread.high[axis]) / 2
	for i := range triangles {
		if triangles[i].sum()[axis] < middle {
			triangles[i], triangles[count] = triangles[count], triangles[i]
			count++
		}
	}
	if count == 0 {
		return len(triangles) / 2
	}
	return count
}

// sum is three times the centroid.
func (t *triangle) sum() vector {
	return vector{t[0][0] + t[1][0] + t[2][0], t[0][1] + t[1][1] + t[2][1], t[0][2] + t[1][2] + t[2][2]}
}

func enclose(triangles []triangle) box {
	b := box{triangles[0][0], triangles[0][0]}
	for _, t := range triangles {
		for _, corner := range t {
			b.include(corner)
		}
	}
	return b.widened()
}

func (b *box) include(at vector) {
	for axis, x := range at {
		b.low[axis], b.high[axis] = min(b.low[axis], x), max(b.high[axis], x)
	}
}

func (b *box) widened() box {
	by := geom.Mul(margin, math.Abs(b.low[longest(b.low)])+math.Abs(b.high[longest(b.high)]))
	return box{sub(b.low, vector{by, by, by}), sub(b.high, vector{-by, -by, -by})}
}

// Walls2D is [Walls] for a flat world, whose walls are line segments. The zero value has no walls.
type Walls2D struct{ walls Walls }

// NewWalls2D builds the tree from each wall's two ends, within the limits of [NewWalls].
func NewWalls2D(segments [][2]geom.Vec2) (*Walls2D, error) {
	// Each wall becomes an upright triangle, which the plane z = 0 cuts along exactly that wall.
	w, err := newWalls(len(segments), func(i int) [3]geom.Vec3 {
		a, b := segments[i][0], segments[i][1]
		return [3]geom.Vec3{geom.V3(a.X, a.Y, -1), geom.V3(a.X, a.Y, 1), geom.V3(b.X, b.Y, 0)}
	})
	if err != nil {
		return nil, err
	}
	return &Walls2D{*w}, nil
}

// Clear reports whether no wall crosses the line between two points, as [Walls.Clear] does.
func (w *Walls2D) Clear(from, to geom.Vec2) bool {
	return w.walls.Clear(geom.V3(from.X, from.Y, 0), geom.V3(to.X, to.Y, 0))
}
