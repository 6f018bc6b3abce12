package setup

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// A meter computes the game's figures for sim.
type meter struct {
	hits, kills, captures, rounds int
	decided                       bool

	screens [rules.MaxPlayers]screen // by seat
	shots   *hitPairs
}

func newMeter() *meter { return &meter{shots: newHitPairs()} }

func (m *meter) Tick(tick riposte.Tick, w *rules.World) {
	for _, hit := range w.Hits.All() {
		m.hits++
		if hit.Shot != 0 {
			m.shots.hitOnAuthority(hit.Shot, tick, hit.Victim)
		}
	}
	for _, kill := range w.Kills.All() {
		if kill.ByEnemy() {
			m.kills++
		}
	}
	for _, news := range w.FlagNews.All() {
		if news.What == rules.Captured {
			m.captures++
		}
	}
	decided := w.Round.Get().Decided
	if decided && !m.decided {
		m.rounds++
	}
	m.decided = decided
	m.shots.advance(tick, w.Soldiers.All())
}

func (m *meter) Frame(v *riposte.View[rules.World]) {
	m.screens[v.Me.Seat()].watch(v, m.shots.hitOnScreen)
}

func (m *meter) Figures() app.Figures {
	t := m.shots.close()
	return app.Figures{
		"hits": float64(m.hits), "kills": float64(m.kills), "captures": float64(m.captures), "rounds": float64(m.rounds),

		"hit_agreement":          float64(t.both) / float64(max(t.both+t.screenOnly+t.authorityOnly+t.otherVictim, 1)),
		"shots_hit_on_both":      float64(t.both),
		"shots_screen_only":      float64(t.screenOnly),
		"shots_authority_only":   float64(t.authorityOnly),
		"shots_other_victim":     float64(t.otherVictim),
		"shots_left_out_as_dead": float64(t.dead),
	}
}
