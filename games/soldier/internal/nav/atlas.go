package nav

import (
	"slices"
	"sync"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// traveller is all about a soldier that terrain can tell apart.
type traveller struct {
	team    rules.Team
	carrier bool
}

// Atlas holds a map's graph for each kind of soldier, since some walls stop only one team, or only flag carriers. On a
// map with no such walls they all share one. It is safe for concurrent use.
type Atlas struct {
	teamWalls, carrierWalls bool
	graphs                  map[traveller]func() *Graph
}

// NewAtlas returns a map's atlas. Each graph is surveyed when it is first needed.
func NewAtlas(m *arena.Map) *Atlas {
	has := func(kinds ...arena.Kind) bool {
		return slices.ContainsFunc(m.Triangles, func(t arena.Triangle) bool { return slices.Contains(kinds, t.Kind) })
	}
	a := &Atlas{
		teamWalls:    has(arena.RedSoldiers, arena.BlueSoldiers),
		carrierWalls: has(arena.CarriersOnly, arena.NonCarriersOnly, arena.HurtsCarriers),
		graphs:       map[traveller]func() *Graph{},
	}
	for _, s := range [...]rules.Soldier{
		{}, {Team: rules.Red}, {Team: rules.Blue}, {Team: rules.Red, Carrying: true}, {Team: rules.Blue, Carrying: true},
	} {
		who := a.classify(&s)
		a.graphs[who] = sync.OnceValue(func() *Graph { return newGraph(m, who) })
	}
	return a
}

func (a *Atlas) classify(s *rules.Soldier) (who traveller) {
	if a.teamWalls {
		who.team = s.Team
	}
	who.carrier = a.carrierWalls && s.Carrying && s.Team != rules.NoTeam
	return who
}

// For returns the ways that are open to a soldier. Spots and links of one graph mean nothing in another.
func (a *Atlas) For(s *rules.Soldier) *Graph { return a.graphs[a.classify(s)]() }

// Complete surveys every graph now.
func (a *Atlas) Complete() {
	for _, survey := range a.graphs {
		survey()
	}
}
