package blackbox

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// A sighting is what SeenBy gave.
type sighting struct {
	pos   geom.Vec2
	there bool
}

// Player 0 looks at a target in Predict, on the client and on the authority, while the target is removed.
func TestRemovedRowIsSeenForAsLongAsItIsOnTheScreen(t *testing.T) {
	var id riposte.ID
	var player riposte.PlayerID
	for name, c := range map[string]struct {
		prepare, remove func(m *match)
		look            func(w *world, viewer riposte.PlayerID, lag riposte.Lag) sighting
	}{
		"a row whose slot is used again": {
			func(m *match) { id = m.World().Crates.Spawn(crate{}) },
			func(m *match) { m.World().Crates.Remove(id); m.World().Crates.Spawn(crate{Pos: geom.V2(-5, -5)}) },
			func(w *world, viewer riposte.PlayerID, lag riposte.Lag) sighting {
				seen, ok := w.Crates.SeenBy(viewer, lag, id)
				return sighting{seen.Pos, ok}
			},
		},
		"a row that another player predicted": {
			func(m *match) {
				m.World().Door.Edit().DartsFlyOn = 1000
				press(m, 1, input{Throw: true})
				m.Run(time.Second)
				for dart := range m.World().Darts.All() {
					id = dart
				}
			},
			func(m *match) { m.World().Darts.Remove(id) },
			func(w *world, viewer riposte.PlayerID, lag riposte.Lag) sighting {
				seen, ok := w.Darts.SeenBy(viewer, lag, id)
				return sighting{seen.Pos, ok}
			},
		},
		"a player whose seat is taken again": {
			func(m *match) { player, _ = m.Authority().AddBot("first") },
			func(m *match) { m.Authority().Kick(player, ""); _, _ = m.Authority().AddBot("second") },
			func(w *world, viewer riposte.PlayerID, lag riposte.Lag) sighting {
				seen, ok := w.Runners.SeenBy(viewer, lag, player)
				return sighting{seen.Pos, ok}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame()
			g.Configure = func(w *world) { w.Crates.SetLimit(1) }
			g.Step = func(s *sim) {
				for id := range s.World.Crates.All() {
					s.World.Crates.Edit(id).Pos.X++
				}
			}
			var m *match
			client, authority := map[riposte.Tick]sighting{}, map[riposte.Tick]sighting{}
			g.Predict = func(p *prediction, in input) {
				predict(p, in)
				if m == nil || p.Player != m.ID(0) {
					return
				}
				if p.World == m.World() {
					authority[p.Tick] = c.look(p.World, p.Player, p.Lag)
				} else {
					client[p.Tick] = c.look(p.World, p.Player, p.Lag)
				}
			}
			m = ripostetest.NewMatch(t, g, ripostetest.Players(2), ripostetest.Net("rtt=150ms"), ripostetest.Audit(nil))
			c.prepare(m)
			m.Run(2 * time.Second)
			removed := m.Authority().Tick() + 1
			c.remove(m)
			m.Run(2 * time.Second)
			seen := 0
			for tick := removed - 10; tick < removed+90; tick++ {
				if client[tick] != authority[tick] {
					t.Errorf("%d ticks after its removal, the client has %v and the authority %v", tick-removed,
						client[tick], authority[tick])
				}
				if tick >= removed && authority[tick].there {
					seen++
				}
			}
			if seen < 9 || seen > 20 {
				t.Errorf("with a round trip of 9 ticks, it was seen for %d after its removal", seen)
			}
		})
	}
}

func TestHitOnARemovedRowIsHarmless(t *testing.T) {
	g := newGame()
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=150ms"))
	shooter, id := m.ID(0), m.World().Crates.Spawn(crate{Label: "old"})
	bot, _ := m.Authority().AddBot("bot")
	m.Run(time.Second)
	m.World().Crates.Remove(id)
	m.Authority().Kick(bot, "")
	hits := 0
	g.Step = func(s *sim) {
		w := s.World
		if w.Crates.Edit(id) != nil || w.Runners.Edit(bot) != nil {
			t.Fatal("a removed row can be edited, though SeenBy has not given it")
		}
		if _, ok := w.Runners.SeenBy(shooter, s.Lag(shooter), bot); ok {
			w.Runners.Edit(bot).Life++
			hits++
		}
		if _, ok := w.Crates.SeenBy(shooter, s.Lag(shooter), id); ok && w.Crates.Edit(id).Label == "old" {
			w.Crates.Edit(id).Label = "hit"
			hits++
		}
	}
	m.Run(time.Second)
	if hits < 18 || m.World().Crates.Len() != 0 || m.World().Runners.Len() != 1 {
		t.Errorf("%d hits left %d crates and %d runners", hits, m.World().Crates.Len(), m.World().Runners.Len())
	}
}
