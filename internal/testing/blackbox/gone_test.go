package blackbox

import (
	"maps"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func TestGoneTellsLeavingViewFromBeingDestroyed(t *testing.T) {
	for name, hiddenFor := range map[string]time.Duration{"while drawing": 0, "in a hidden tab": 3 * time.Second} {
		t.Run(name, func(t *testing.T) {
			m := ripostetest.NewMatch(t, filteredGame(nearby), ripostetest.Net(badNet))
			crates := &m.World().Crates
			leaves, dies, unseen := crates.Spawn(crate{}), crates.Spawn(crate{}), crates.Spawn(crate{Pos: geom.V2(500, 0)})
			crates.Spawn(crate{Label: "stays"})
			gone, reports := map[riposte.ID]bool{}, 0
			m.OnFrame(0, func(v *view) {
				for id, destroyed := range v.World.Crates.Gone() {
					gone[id] = destroyed
					reports++
				}
			})
			m.Run(time.Second)
			m.Hide(0, hiddenFor)
			crates.Edit(leaves).Pos.X = 500
			crates.Remove(dies)
			crates.Remove(unseen)
			m.Run(hiddenFor + time.Second)
			// After so long the client has forgotten why a row went, and does not claim that it was destroyed.
			if want := map[riposte.ID]bool{leaves: false, dies: hiddenFor == 0}; !maps.Equal(gone, want) || reports != 2 {
				t.Errorf("%d reports gave %v, want %v, and %d crates are left", reports, gone, want, m.View(0).Crates.Len())
			}
		})
	}
}
