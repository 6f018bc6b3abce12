package rules

import (
	"math"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// The blade runs from the right hand along its -z axis. The body hangs straight down from the head.
const (
	BladeLength = 1.0
	headRadius  = 0.14
	TorsoRadius = 0.2
	legRadius   = 0.15
	// chestDrop and hipDrop are how far below the head the torso's axis begins and ends.
	chestDrop = 0.35
	hipDrop   = 0.7

	// parryRadius is far more than a blade's thickness, since nobody can feel for the other's.
	parryRadius = 0.08
	// A sweep tests the blades at every sweepStep of their travel, which is less than any radius above.
	sweepStep     = 0.04
	maxSweepSteps = 128
)

// Zone is a part of the body.
type Zone uint8

// The zones.
const (
	Head Zone = iota
	Torso
	Legs
)

// ContactKind says what a blade met.
type ContactKind uint8

// The kinds of contact.
const (
	Nothing ContactKind = iota
	Steel
	Flesh
)

// Contact is the first thing that a moving blade met.
type Contact struct {
	Kind ContactKind
	Zone Zone // of Flesh
	Pos  geom.Vec3

	share float64 // of the move, from 0 to 1
}

// Tip returns the point of a player's sword.
func Tip(b vr.Body) geom.Vec3 { return b.Hands[vr.Right].Point(geom.V3(0, 0, -BladeLength)) }

// Touch sweeps a player's blade against an opponent who stands still. A page calls it between two frames to answer a
// contact at once; whether that wounds or parries is for the authority to say.
func Touch(before, after, opponent vr.Body) Contact {
	return sweep(move{before, after}, move{opponent, opponent})
}

// A move is a body's passage from one pose to the next.
type move struct{ from, to vr.Body }

func (m move) head(share float64) geom.Vec3 { return m.from.Head.Pos.Lerp(m.to.Head.Pos, share) }

// blade turns with the hand, so that the tip follows its arc and not the chord.
func (m move) blade(share float64) segment {
	from, to := m.from.Hands[vr.Right], m.to.Hands[vr.Right]
	hand := vr.Pose{Pos: from.Pos.Lerp(to.Pos, share), Rot: from.Rot.Nlerp(to.Rot, share)}
	return segment{hand.Pos, hand.Point(geom.V3(0, 0, -BladeLength))}
}

// travel bounds how far any point of the blade or the body goes.
func (m move) travel() float64 {
	from, to := m.from.Hands[vr.Right], m.to.Hands[vr.Right]
	arc := math.Pi / 2 * Tip(m.from).Sub(from.Pos).Dist(Tip(m.to).Sub(to.Pos))
	return max(from.Pos.Dist(to.Pos)+arc, m.from.Head.Pos.Dist(m.to.Head.Pos))
}

// sweep finds the first contact of one player's blade with another's blade or body, which it must enter from outside.
func sweep(mine, theirs move) Contact {
	const fullReach = 2 * (1.5 + BladeLength)
	travel := mine.travel() + theirs.travel()
	if Level(mine.to.Head.Pos).Dist(Level(theirs.to.Head.Pos)) > fullReach+travel {
		return Contact{}
	}
	_, _, inside := pierce(mine.blade(0), theirs.head(0))
	steps := math.Ceil(geom.Clamp(travel/sweepStep, 1, maxSweepSteps))
	for i := 1.0; i <= steps; i++ {
		share := i / steps
		blade := mine.blade(share)
		if a, b := blade.nearest(theirs.blade(share)); a.Dist(b) <= parryRadius {
			return Contact{Kind: Steel, Pos: a.Lerp(b, 0.5), share: share}
		}
		zone, pos, pierced := pierce(blade, theirs.head(share))
		if pierced && !inside {
			return Contact{Kind: Flesh, Zone: zone, Pos: pos, share: share}
		}
		inside = pierced
	}
	return Contact{}
}

// pierce returns where a blade is inside the body under a head.
func pierce(blade segment, head geom.Vec3) (Zone, geom.Vec3, bool) {
	below := func(drop float64) geom.Vec3 { return geom.V3(head.X, max(head.Y-drop, 0), head.Z) }
	for zone, part := range [...]struct {
		axis   segment
		radius float64
	}{
		Head:  {segment{head, head}, headRadius},
		Torso: {segment{below(chestDrop), below(hipDrop)}, TorsoRadius},
		Legs:  {segment{below(hipDrop), Level(head)}, legRadius},
	} {
		if on, core := blade.nearest(part.axis); on.Dist(core) <= part.radius {
			return Zone(zone), on, true
		}
	}
	return 0, geom.Vec3{}, false
}

type segment struct{ a, b geom.Vec3 }

// project returns the segment's nearest point to p.
func (s segment) project(p geom.Vec3) geom.Vec3 {
	along := s.b.Sub(s.a)
	return s.a.Lerp(s.b, geom.Clamp(p.Sub(s.a).Dot(along)/along.LenSq(), 0, 1)) // a point's NaN becomes 0
}

// nearest returns the point of each segment that is nearest to the other.
func (s segment) nearest(t segment) (onS, onT geom.Vec3) {
	u, v := s.b.Sub(s.a), t.b.Sub(t.a)
	normal := u.Cross(v)
	// Start from where the two lines are nearest. If they are parallel, any start will do.
	onS = s.a.Lerp(s.b, geom.Clamp(t.a.Sub(s.a).Cross(v).Dot(normal)/normal.LenSq(), 0, 1))
	onT = t.project(onS)
	return s.project(onT), onT
}
