package nav

import (
	"cmp"
	"math"
	"slices"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const (
	maxHeadroom = 2000
	maxAcross   = 640
	// A flight is tried only if it might take less than 1/detour of the time of the best way known.
	detour = 1.6
	// takeoffTicks is added to a flight's cost, for lining up, so that walking wins a close call.
	takeoffTicks = 20
	// These bound the time that a survey takes.
	maxFailuresEach, maxTrials = 8, 40000
)

// heights are those above a spot at which a flight may cross. The first is too low to need a jump.
var heights = [...]float64{sag - 1, 28, 48, 68, 100, 140, 190, 250, 320, 400, 500, 620}

// survey is the search for flights. It spreads from the starts, so it spends nothing on what nobody can reach.
type survey struct {
	*Graph
	known     search // the best ways from the spot in hand
	proposals []link
	trials    int
}

func (g *Graph) findFlights() {
	v := survey{Graph: g, known: newSearch(len(g.spots), len(g.links))}
	for _, start := range g.terrain.Starts {
		if s := g.Landing(start.Pos); s != None {
			g.reach(s)
		}
	}
	for _, item := range g.terrain.Items { // a carrier starts at a flag
		if s := g.Landing(item.Pos); s != None && g.who.carrier && item.Kind <= arena.Flag2 {
			g.reach(s)
		}
	}
	for i := 0; i < len(g.reached) && v.trials < maxTrials; i++ {
		from := g.reached[i]
		v.known.reset()
		v.learn(from, 0)
		v.flyFrom(from)
		if slices.Contains(g.spots[from].beside[:], None) {
			v.tryStunts(from)
		}
		for _, id := range g.spots[from].out {
			g.reach(g.links[id].to)
		}
	}
}

func (g *Graph) reach(s Spot) {
	if !g.spots[s].reached {
		g.spots[s].reached = true
		g.reached = append(g.reached, s)
	}
}

// learn records that a spot can be reached in a time, and so can all that lies beyond it.
func (v *survey) learn(to Spot, ticks float64) {
	v.known.offer(to, ticks, None)
	v.known.run(v.Graph, forward, 2*MaxFlight)
}

// flyFrom adds the flights from a spot that are worth having, the shortest first.
func (v *survey) flyFrom(from Spot) {
	v.propose(from)
	slices.SortStableFunc(v.proposals, func(a, b link) int { return cmp.Compare(a.ticks, b.ticks) })
	failed := make([]link, 0, maxFailuresEach)
	for _, l := range v.proposals {
		needless := v.known.cost[l.to] <= l.ticks*detour
		if needless || slices.ContainsFunc(failed, func(f link) bool { return v.alike(f, l) }) {
			continue
		}
		v.trials++
		if _, ticks, ok := v.simulate(&l, v.soldierAt(from)); ok {
			// Learning the estimate, which is lower than the truth, rules out flights to the neighbouring spots.
			v.learn(l.to, l.ticks)
			l.ticks = float64(ticks + takeoffTicks)
			v.add(l)
		} else {
			failed = append(failed, l)
			if len(failed) == maxFailuresEach {
				return
			}
		}
	}
}

func (g *Graph) alike(a, b link) bool {
	return a.level == b.level && g.Pos(a.to).Dist(g.Pos(b.to)) < 4*spacing
}

// propose lists the flights from a spot that have room, and perhaps the fuel, with a guess at their time.
func (v *survey) propose(from Spot) {
	v.proposals = v.proposals[:0]
	start, fuel := v.spots[from], rules.FuelCapacity(v.terrain)
	for _, height := range heights {
		roofed := height >= start.headroom
		height = min(height, start.headroom)
		// Roughly: a jump gives 70 pixels up, and a tick of fuel three more, or six across.
		spare := fuel - max(0, height-70)/3
		if spare < 0 {
			return
		}
		across, top := min(200+geom.Mul(spare, 6), maxAcross), geom.V2(start.pos.X, start.pos.Y-height)
		left, _ := v.terrain.Sweep(v.shape(), top, geom.V2(-across, 0))
		right, _ := v.terrain.Sweep(v.shape(), top, geom.V2(across, 0))
		for to, end := v.between(left.Pos.X, right.Pos.X); to < end; to++ {
			s := &v.spots[to]
			if drop := s.pos.Y - top.Y; s.pos.X != top.X && drop >= sag && drop <= s.headroom {
				ticks := takeoffTicks + (height+math.Abs(s.pos.X-top.X)+drop)/rules.RunSpeed
				v.proposals = append(v.proposals, link{from: from, to: to, ticks: ticks, way: byFlight, level: top.Y})
			}
		}
		if roofed {
			return
		}
	}
}
