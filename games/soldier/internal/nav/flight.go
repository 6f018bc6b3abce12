package nav

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const (
	// sag is how far below its level a flight may sink before the jets answer.
	sag = 10
	// MaxFlight is the ticks after which a flight has failed.
	MaxFlight = 480
)

// Leg is how far a flight has got.
type Leg = uint16

// The legs, in order.
const (
	rising Leg = iota
	crossing
	falling
	arrived Leg = MaxFlight + iota
	lost
)

// Destination returns where a link leads, and whether it takes a flight or a stunt to get there.
func (g *Graph) Destination(id LinkID) (to Spot, flight bool) {
	return g.links[id].to, g.links[id].way != byFoot
}

// CanFly reports whether the soldier, with their present speed and fuel, would complete a flight, and with which leg.
func (g *Graph) CanFly(id LinkID, s rules.Soldier) (Leg, bool) {
	leg, _, ok := g.simulate(&g.links[id], s)
	return leg, ok
}

// Fly returns the keys for the next tick of a flight, and advances its leg. It reports false once the flight is over.
func (g *Graph) Fly(id LinkID, leg *Leg, s *rules.Soldier) (rules.Input, bool) {
	in := g.pilot(&g.links[id], leg, s)
	return in, *leg < arrived
}

// simulate plays a flight through: first cutting the corner, which is quicker, and then rising before it crosses.
func (g *Graph) simulate(l *link, start rules.Soldier) (first Leg, ticks int, ok bool) {
	firsts := []Leg{crossing, rising}
	if l.way == byStunt {
		firsts = []Leg{0}
	}
	for _, first = range firsts {
		s, leg, stalled := start, first, 0
		for ticks = 0; ticks < MaxFlight && stalled < 10; ticks++ {
			in, before := g.pilot(l, &leg, &s), s.Pos
			if leg == arrived {
				return first, ticks, true
			}
			if leg == lost || g.harms(s.Move(g.terrain, in)) {
				break
			}
			if l.way == byFlight && s.Pos.Sub(before).LenSq() < 0.01 {
				stalled++
			}
		}
	}
	return first, ticks, false
}

func (g *Graph) pilot(l *link, leg *Leg, s *rules.Soldier) rules.Input {
	if l.way == byStunt {
		return g.perform(l, leg, s)
	}
	from, to := g.Pos(l.from), g.Pos(l.to)
	switch {
	case s.Grounded && g.near(s.Pos, l):
		*leg = arrived
	case s.Pos.Y > max(from.Y, to.Y)+4*spacing, *leg == falling && s.Pos.Y > to.Y+spacing:
		*leg = lost
	case *leg == rising && s.Pos.Y <= l.level+sag:
		*leg = crossing
	case *leg == crossing && math.Abs(to.X-s.Pos.X) < spacing/2 && s.Pos.Y < to.Y:
		*leg = falling
	}
	x, level := to.X, l.level
	if *leg == rising {
		x = from.X
	} else {
		level += sag
	}
	in := Steer(s, x)
	if *leg < falling && apex(s) > level {
		in.Jump, in.Jet = s.Grounded, !s.Grounded && s.Fuel >= 1
	}
	return in
}

// near reports whether p is at the link's end, or a step from it.
func (g *Graph) near(p geom.Vec2, l *link) bool {
	if math.Abs(p.X-g.Pos(l.to).X) > 2*spacing {
		return false
	}
	at := g.Locate(p)
	return at != None && at != l.from && (at == l.to || g.spots[at].beside[0] == l.to || g.spots[at].beside[1] == l.to)
}

// apex is about the y at which the soldier would stop rising without jets. It is below them if they are falling, by
// what the jets need to stop that.
func apex(s *rules.Soldier) float64 {
	if s.Grounded {
		return s.Pos.Y
	}
	return s.Pos.Y + s.Vel.Y*math.Abs(s.Vel.Y)/(2.7*rules.Gravity)
}

// Steer returns the keys that bring a soldier to rest at x.
func Steer(s *rules.Soldier, x float64) rules.Input {
	dx := x - s.Pos.X
	want := math.Copysign(math.Sqrt(1.6*rules.AirControl*max(0, math.Abs(dx)-0.5)), dx)
	return rules.Input{Left: want < s.Vel.X-0.15, Right: want > s.Vel.X+0.15}
}

// Alight returns the keys that bring an airborne soldier down somewhere safe.
func (g *Graph) Alight(s *rules.Soldier) rules.Input {
	at := g.Landing(s.Pos.Add(s.Vel.Scale(8)))
	if at == None {
		return rules.Input{}
	}
	to := g.Pos(at)
	in := Steer(s, to.X)
	in.Jet = s.Fuel >= 1 && math.Abs(to.X-s.Pos.X) > spacing && apex(s) > to.Y-2*sag
	return in
}
