package arena

import "github.com/riposte-net/riposte/geom"

// Shape is something that moves through a map: its outline, and whose it is, since some walls stop only some.
type Shape uint8

// A soldier's position is the point between the feet. The outline is pointed there, so that the feet meet a slope and
// a bump is a ramp. A bullet or a grenade is a point.
const (
	Standing Shape = iota
	Crouching
	Prone
	Point

	// Flag is a flag that nobody holds.
	Flag = Point | carrierBit
)

// Above the outline, a shape has two bits for its team and one for a flag.
const (
	shapes           = 4
	teamShift        = 2
	carrierBit Shape = 1 << 4
)

// The size of a soldier, as terrain sees it.
const (
	HalfWidth    = 5
	StandHeight  = 20
	CrouchHeight = 15
	ProneHeight  = 10
)

var outlines = [shapes][]geom.Vec2{
	Standing: hexagon(StandHeight), Crouching: hexagon(CrouchHeight), Prone: hexagon(ProneHeight), Point: {{}},
}

func hexagon(height float64) []geom.Vec2 {
	const w = HalfWidth
	return []geom.Vec2{{}, {X: w, Y: -w}, {X: w, Y: w - height}, {Y: -height}, {X: -w, Y: w - height}, {X: -w, Y: -w}}
}

// Of returns the same outline for a team, which is 1, 2 or 0 for none, and for a soldier who may carry a flag.
func (s Shape) Of(team uint8, carrier bool) Shape {
	s = s.outline() | Shape(team&3)<<teamShift
	if carrier {
		s |= carrierBit
	}
	return s
}

func (s Shape) outline() Shape { return s % shapes }
func (s Shape) team() uint8    { return uint8(s>>teamShift) & 3 }
