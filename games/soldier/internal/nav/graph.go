// Package nav finds a soldier's way about a map, from its terrain alone.
//
// Floors are sampled into spots. Links join the spots: a walk to the next column, a flight up, across and down, or a
// stunt. Geometry only proposes links. Each is kept if a soldier, moved by the real rules, gets there unharmed, so the
// graph stays true whatever the map's jet fuel and however the movement is tuned.
package nav

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const (
	// spacing is the distance between columns of spots.
	spacing = 16
	// maxSpots bounds the work on a huge map, whose right-hand part then has no routes.
	maxSpots = 20000
)

// Spot is a place to stand, by index.
type Spot = int32

// LinkID is a way from one spot to another, by index.
type LinkID = int32

// None is no spot, or no link.
const None = -1

type spot struct {
	pos      geom.Vec2
	headroom float64  // how far a soldier can rise from it
	beside   [2]Spot  // where a walk to the left and to the right leads
	out, in  []LinkID // links from it and to it
	reached  bool     // from some start
}

type link struct {
	from, to Spot
	ticks    float64
	way      way
	level    float64 // the y at which a flight crosses
	stunt    stunt
}

type way uint8

const (
	byFoot way = iota
	byFlight
	byStunt
)

// Graph is the ways about one map, for one kind of soldier. It is safe for concurrent use.
type Graph struct {
	terrain *arena.Map
	who     traveller
	spots   []spot
	columns []Spot // the first spot of each column, and then one past the last; a column runs from the top down
	links   []link
	reached []Spot
	routes  routes
}

func newGraph(m *arena.Map, who traveller) *Graph {
	g := &Graph{terrain: m, who: who}
	for x := m.Min.X; x <= m.Max.X && len(g.spots) < maxSpots; x += spacing {
		g.columns = append(g.columns, Spot(len(g.spots)))
		g.findFloors(x)
	}
	g.columns = append(g.columns, Spot(len(g.spots)))
	for s := range g.spots {
		g.findWalks(Spot(s))
	}
	g.findFlights()
	g.routes.init(len(g.spots), len(g.links))
	return g
}

// findFloors adds a spot for each harmless floor in a column.
func (g *Graph) findFloors(x float64) {
	const step = 4
	m := g.terrain
	for p := geom.V2(x, m.Min.Y-step); p.Y < m.Max.Y; p.Y += step {
		if !m.Fits(g.shape(), p) {
			continue
		}
		floor, hit := m.Sweep(g.shape(), p, geom.V2(0, m.Max.Y+step-p.Y))
		p = floor.Pos
		if hit && rules.Walkable(floor) && !g.harms(1<<floor.Kind) {
			roof, _ := m.Sweep(g.shape(), p, geom.V2(0, -maxHeadroom))
			g.spots = append(g.spots, spot{pos: p, headroom: p.Y - roof.Pos.Y, beside: [2]Spot{None, None}})
		}
	}
}

// findWalks links a spot to wherever running to the next column leads, on each side.
func (g *Graph) findWalks(from Spot) {
	for side, in := range [...]rules.Input{{Left: true}, {Right: true}} {
		s := g.soldierAt(from)
		s.Vel.X = float64(2*side - 1)
		for range 3 * spacing {
			if g.harms(s.Move(g.terrain, in)) || s.Vel.X == 0 {
				break
			}
			if math.Abs(s.Pos.X-g.Pos(from).X) < spacing-2 {
				continue
			}
			if to := g.Locate(s.Pos); to != None && to != from && s.Pos.Dist(g.Pos(to)) < spacing/2 {
				g.spots[from].beside[side] = to
				g.add(link{from: from, to: to, ticks: g.Pos(from).Dist(g.Pos(to)) / rules.RunSpeed})
			}
			break
		}
	}
}

func (g *Graph) soldierAt(s Spot) rules.Soldier {
	return rules.Soldier{
		Pos: g.Pos(s), Grounded: true, Team: g.who.team, Carrying: g.who.carrier,
		Private: rules.Private{Fuel: rules.FuelCapacity(g.terrain)},
	}
}

func (g *Graph) shape() arena.Shape { return arena.Standing.Of(uint8(g.who.team), g.who.carrier) }

func (g *Graph) harms(t rules.Touched) bool {
	return t.Harms() || g.who.carrier && t.Has(arena.HurtsCarriers)
}

// ID tells this graph from those of other maps and other kinds of soldier. It is the same on every machine.
func (g *Graph) ID() uint32 {
	return binary.LittleEndian.Uint32(g.terrain.Digest[:]) + uint32(g.shape())
}

func (g *Graph) add(l link) {
	id := LinkID(len(g.links))
	g.links = append(g.links, l)
	g.spots[l.from].out = append(g.spots[l.from].out, id)
	g.spots[l.to].in = append(g.spots[l.to].in, id)
}

// Has reports whether a spot is None or one of the graph's.
func (g *Graph) Has(s Spot) bool { return None <= s && int(s) < len(g.spots) }

// HasLink reports whether a link is one of the graph's.
func (g *Graph) HasLink(id LinkID) bool { return 0 <= id && int(id) < len(g.links) }

// Pos is where a spot is.
func (g *Graph) Pos(s Spot) geom.Vec2 { return g.spots[s].pos }

// Random returns a spot that can be reached from a start, or None if there are none.
func (g *Graph) Random(r *rand.Rand) Spot {
	if len(g.reached) == 0 {
		return None
	}
	return g.reached[r.IntN(len(g.reached))]
}

// Walks reports whether the floor goes on from a spot for a distance, which is negative to the left.
func (g *Graph) Walks(s Spot, dx float64) bool {
	side := 1
	if dx < 0 {
		side = 0
	}
	for left := math.Abs(dx); left > 0 && s != None; left -= spacing {
		s = g.spots[s].beside[side]
	}
	return s != None
}

// between returns the range of spots in the columns from one x to another.
func (g *Graph) between(left, right float64) (first, end Spot) {
	column := func(c float64) Spot { return g.columns[int(geom.Clamp(c, 0, float64(len(g.columns)-1)))] }
	origin := g.terrain.Min.X
	return column(math.Ceil((left - origin) / spacing)), column(math.Floor((right-origin)/spacing) + 1)
}

// Locate returns the spot that a soldier standing at p is on, or None.
func (g *Graph) Locate(p geom.Vec2) Spot {
	best, least := Spot(None), 1.5*spacing*1.5*spacing
	for s, end := g.between(p.X-spacing, p.X+spacing); s < end; s++ {
		if d := g.Pos(s).Sub(p).LenSq(); d < least {
			best, least = s, d
		}
	}
	return best
}

// Landing returns the spot that is easiest to come down on from p, or None if there is none near.
func (g *Graph) Landing(p geom.Vec2) Spot {
	const reach = 16 * spacing
	best, least := Spot(None), math.Inf(1)
	for s, end := g.between(p.X-reach, p.X+reach); s < end; s++ {
		to := g.Pos(s).Sub(p)
		effort := math.Abs(to.X) + max(to.Y/4, geom.Mul(to.Y, -4))
		if to.Y > g.spots[s].headroom+spacing { // something is in between
			effort += reach
		}
		if effort < least {
			best, least = s, effort
		}
	}
	return best
}
