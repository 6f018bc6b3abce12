package nav

import "math"

type direction bool

const forward, backward direction = false, true

// search is Dijkstra's algorithm, from any number of spots at once. It has its own heap because container/heap
// allocates for each entry.
type search struct {
	cost []float64
	via  []LinkID // the link by which each spot got its cost
	heap []entry
}

type entry struct {
	cost float64
	spot Spot
}

func newSearch(spots, links int) search {
	return search{cost: make([]float64, spots), via: make([]LinkID, spots), heap: make([]entry, 0, spots+links)}
}

func (s *search) reset() {
	for i := range s.cost {
		s.cost[i], s.via[i] = math.Inf(1), None
	}
	s.heap = s.heap[:0]
}

// run settles every spot that costs no more than limit.
func (s *search) run(g *Graph, dir direction, limit float64) {
	for len(s.heap) > 0 && s.heap[0].cost <= limit {
		e := s.pop()
		switch {
		case e.cost > s.cost[e.spot]: // a better offer came since
		case dir == forward:
			for _, id := range g.spots[e.spot].out {
				s.offer(g.links[id].to, e.cost+g.links[id].ticks, id)
			}
		default:
			for _, id := range g.spots[e.spot].in {
				s.offer(g.links[id].from, e.cost+g.links[id].ticks, id)
			}
		}
	}
}

// offer records a way to a spot, if it is the best so far.
func (s *search) offer(to Spot, cost float64, via LinkID) {
	if cost >= s.cost[to] {
		return
	}
	s.cost[to], s.via[to] = cost, via
	s.heap = append(s.heap, entry{cost, to})
	for h, i := s.heap, len(s.heap)-1; i > 0 && h[i].cost < h[(i-1)/2].cost; i = (i - 1) / 2 {
		h[i], h[(i-1)/2] = h[(i-1)/2], h[i]
	}
}

func (s *search) pop() entry {
	top, last := s.heap[0], len(s.heap)-1
	s.heap[0] = s.heap[last]
	s.heap = s.heap[:last]
	for h, i, child := s.heap, 0, 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && h[child+1].cost < h[child].cost {
			child++
		}
		if h[i].cost <= h[child].cost {
			break
		}
		h[i], h[child] = h[child], h[i]
	}
	return top
}
