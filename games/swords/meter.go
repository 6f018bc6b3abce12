package main

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
)

// A meter counts what happens in a run of sim.
type meter struct {
	hits, kills, parries, fouls, rounds float64
	samples, clamped                    float64
	phase                               rules.Phase
}

func (m *meter) Tick(_ riposte.Tick, w *rules.World) {
	for _, hit := range w.Hits.All() {
		m.hits++
		if hit.Fatal {
			m.kills++
		}
	}
	for range w.Parries.All() {
		m.parries++
	}
	for range w.Fouls.All() {
		m.fouls++
	}
	for id := range w.Fighters.All() {
		for _, sample := range w.Poses.Moves(id) {
			m.samples++
			if sample.Clamped {
				m.clamped++
			}
		}
	}
	phase := w.Round.Get().Phase
	if phase == rules.Over && m.phase != rules.Over {
		m.rounds++
	}
	m.phase = phase
}

func (*meter) Frame(*riposte.View[rules.World]) {}

func (m *meter) Figures() app.Figures {
	return app.Figures{
		"hits": m.hits, "kills": m.kills, "parries": m.parries, "fouls": m.fouls, "rounds": m.rounds,
		"clamped_pose_share": m.clamped / max(m.samples, 1),
	}
}
