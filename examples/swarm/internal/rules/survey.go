package rules

import "github.com/riposte-net/riposte"

// The rings around a ship, by radius.
const (
	Near   = 180 // motes within it are in every snapshot
	Middle = 340 // in every second one, and beyond it in every fourth
	Sight  = 500 // they come into view here
	Fringe = 560 // and leave it here
)

func configure(w *World) {
	w.Ships.FilterForBandwidth()
	w.Motes.FilterForBandwidth()
}

// survey shows each player what is around their ship. The grid is filled once, for all of them.
func survey(s *riposte.Survey[World]) {
	ships, motes, grid := &s.World.Ships, &s.World.Motes, s.World.Grid.Get()
	grid.Reset()
	for id, m := range motes.All() {
		grid.Add(id, m.Pos)
	}
	for viewer := range s.Viewers() {
		me, _ := ships.Get(viewer)
		for id, at := range grid.Near(me.Pos, Fringe) {
			m, _ := motes.Get(id)
			d := at.Dist(me.Pos)
			motes.Show(id, riposte.Relevance{Weight: Near / (Near + d), Every: m.Every(d), Fringe: d > Sight})
		}
		for id, ship := range ships.All() {
			if d := ship.Pos.Dist(me.Pos); d <= Fringe {
				ships.Show(id, riposte.Relevance{Weight: 4, Fringe: d > Sight})
			}
		}
	}
}

// Every returns the snapshots from one update of a mote to the next, for a player at some distance.
func (m *Mote) Every(distance float64) int {
	switch {
	case m.Slow:
		return 8
	case distance > Middle:
		return 4
	case distance > Near:
		return 2
	}
	return 1
}
