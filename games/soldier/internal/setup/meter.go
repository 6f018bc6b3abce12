package setup

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// A meter computes the game's figures for sim.
type meter struct {
	hits, kills float64
}

func (m *meter) Tick(_ riposte.Tick, w *rules.World) {
	for range w.Hits.All() {
		m.hits++
	}
	for _, kill := range w.Kills.All() {
		if kill.ByEnemy() {
			m.kills++
		}
	}
}

func (m *meter) Frame(*riposte.View[rules.World]) {}

func (m *meter) Figures() app.Figures { return app.Figures{"hits": m.hits, "kills": m.kills} }
