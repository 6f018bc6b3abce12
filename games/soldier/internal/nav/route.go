package nav

import (
	"math"
	"sync"

	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// shortfall is the cost, in ticks, of each pixel by which a route stops short of its goal. It is so high that a route
// stops short only if the goal cannot be reached, and then as near as it can get.
const shortfall = 100

// routes remembers the way to the goals asked for most recently. It is only a cache: answers do not depend on it.
type routes struct {
	mu     sync.Mutex
	search search
	clock  uint64
	recent [rules.MaxPlayers + 8]route
}

type route struct {
	goal Spot
	used uint64
	next []LinkID // for each spot
}

func (r *routes) init(spots, links int) {
	r.search = newSearch(spots, links)
	for i := range r.recent {
		r.recent[i] = route{goal: None, next: make([]LinkID, spots)}
	}
}

// Time returns the ticks that the quickest way to a goal takes, or infinity if there is none.
func (g *Graph) Time(from, goal Spot) (ticks float64) {
	g.routes.mu.Lock()
	defer g.routes.mu.Unlock()
	for next := g.routeTo(goal); next[from] != None; from = g.links[next[from]].to {
		ticks += g.links[next[from]].ticks
	}
	if from != goal {
		return math.Inf(1)
	}
	return ticks
}

// Next returns the first link of the quickest way to a goal, or None if no link leads any closer.
func (g *Graph) Next(from, goal Spot) LinkID {
	g.routes.mu.Lock()
	defer g.routes.mu.Unlock()
	return g.routeTo(goal)[from]
}

// routeTo returns each spot's first link toward a goal. It is good only while the routes stay locked.
func (g *Graph) routeTo(goal Spot) []LinkID {
	r := &g.routes
	slot := &r.recent[0]
	for i := range r.recent {
		if r.recent[i].goal == goal {
			slot = &r.recent[i]
			break
		}
		if r.recent[i].used < slot.used {
			slot = &r.recent[i]
		}
	}
	if slot.goal != goal {
		r.search.reset()
		for _, s := range g.reached {
			r.search.offer(s, float64(g.Pos(s).Dist(g.Pos(goal))*shortfall), None)
		}
		r.search.run(g, backward, math.Inf(1))
		slot.goal = goal
		copy(slot.next, r.search.via)
	}
	r.clock++
	slot.used = r.clock
	return slot.next
}
