package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

const (
	// Earshot is how far a shot or a jet is heard.
	Earshot = 1100
	// echoTime is how long a shot is heard for, which outlasts most weapons' pause between two.
	echoTime = TickRate
	// fringe is how far past sight or earshot a player keeps what they have. It is more than a jump or a turn moves
	// the edge of sight.
	fringe = 120
	// What is off every screen is updated in one snapshot of so many.
	fringeEvery, heardEvery = 2, 8
	// A row this far away has half the weight of one at hand.
	halfWeight = 300
)

// Loud reports whether the soldier can be heard at a tick.
func (s Soldier) Loud(now riposte.Tick) bool {
	return s.Alive() && (s.Jetting || s.Fired != 0 && now <= s.Fired+echoTime)
}

// filter keeps from each player what they can neither see nor hear. Scores, kills and flags go to everyone.
func filter(w *World) {
	w.Soldiers.Filter()
	w.Bullets.Filter()
	w.Grenades.Filter()
	w.Talkers.Filter()
	w.Kills.Filter(func(riposte.PlayerID, riposte.Tick, Kill) bool { return true })
	w.FlagNews.Filter(func(riposte.PlayerID, riposte.Tick, FlagNews) bool { return true })
	w.Chat.Filter(w.overhears)
	w.Collections.Filter(func(id riposte.PlayerID, now riposte.Tick, c Collection) bool {
		return w.witnesses(id, now, c.Pos, 0)
	})
	w.Hits.Filter(func(id riposte.PlayerID, now riposte.Tick, h Hit) bool {
		return id == h.Shooter || id == h.Victim || w.witnesses(id, now, h.Pos, 0)
	})
	w.Blasts.Filter(func(id riposte.PlayerID, now riposte.Tick, b Blast) bool {
		return w.witnesses(id, now, b.Pos, b.Radius())
	})
}

func (w *World) witnesses(id riposte.PlayerID, now riposte.Tick, at geom.Vec2, radius float64) bool {
	v := w.sightOf(id, now)
	return w.spectates(id) || v.beyond(at, at) <= radius
}

func (w *World) spectates(id riposte.PlayerID) bool {
	_, plays := w.Scores.Get(id)
	return !plays
}

// interest compares every viewer with every row. For 32 players whose sight is much of a map, an index would not pay.
func interest(s *riposte.Survey[World]) {
	w := s.World
	for viewer := range s.Viewers() {
		if w.spectates(viewer) {
			w.showAll()
		} else {
			w.showInSight(viewer, s.Tick)
		}
	}
}

// showAll is for spectators, whose camera goes where it likes.
func (w *World) showAll() {
	r := riposte.Relevance{Weight: 1}
	for id := range w.Soldiers.All() {
		w.Soldiers.Show(id, r)
	}
	for id := range w.Grenades.All() {
		w.Grenades.Show(id, r)
	}
	for id := range w.Bullets.All() {
		w.Bullets.Show(id, r)
	}
}

func (w *World) showInSight(viewer riposte.PlayerID, now riposte.Tick) {
	v := w.sightOf(viewer, now)
	for id, soldier := range w.Soldiers.All() {
		r, shown := v.sees(soldier.Pos)
		if !shown || r.Fringe {
			r, shown = v.hears(&soldier, now, FuelCapacity(w.Map.Get()), shown)
		}
		if soldier.Carrying { // a flag cannot hide
			r.Fringe, shown = false, true
		}
		if shown {
			w.Soldiers.Show(id, r)
		}
	}
	for id, g := range w.Grenades.All() {
		if r, shown := v.sees(g.Pos); shown {
			w.Grenades.Show(id, r)
		}
	}
	// A bullet that has been sent costs nothing to keep, so all the others are on the fringe.
	for id, b := range w.Bullets.All() {
		w.Bullets.Show(id, riposte.Relevance{Weight: v.weight(b.At(float64(now))), Fringe: !v.crossedBy(&b)})
	}
}

func (v *sight) weight(at geom.Vec2) float64 { return halfWeight / (halfWeight + at.Dist(v.eye)) }

func (v *sight) sees(at geom.Vec2) (r riposte.Relevance, shown bool) {
	beyond := v.beyond(at, at)
	r.Weight = v.weight(at)
	if beyond > 0 {
		r.Fringe, r.Every = true, fringeEvery
	}
	return r, beyond <= fringe
}

// hears judges a soldier who is out of sight, and may be on its fringe.
func (v *sight) hears(s *Soldier, now riposte.Tick, tank float64, onFringe bool) (r riposte.Relevance, shown bool) {
	distance, loud := s.Pos.Dist(v.eye), s.Loud(now)
	r = riposte.Relevance{Weight: v.weight(s.Pos) / 4, Every: heardEvery, Fringe: !loud || distance > Earshot}
	if onFringe {
		r.Every = fringeEvery
	}
	// Jets are fired in bursts. One who was heard is kept until their tank is full, and does not come and go with each.
	return r, onFringe || distance <= Earshot+fringe && (loud || s.Alive() && s.Fuel < tank)
}
