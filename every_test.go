package riposte_test

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte/ripostetest"
)

func TestEverySendsARowInOneSnapshotOfSoMany(t *testing.T) {
	for _, every := range []int{0, 1, 3, 16, 128, 256} {
		g := filteredGame(func(runner, crate) (relevance, bool) { return relevance{Every: every}, true })
		g.Step = tellTime
		m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=100ms"))
		id, labels := m.World().Crates.Spawn(crate{}), map[string]bool{}
		m.Run(time.Second)
		m.OnFrame(0, func(v *view) { c, _ := v.World.Crates.Get(id); labels[c.Label] = true })
		m.Run(20 * time.Second)
		if got, want := len(labels)-1, 600/max(every, 1); got < want-1-want/50 || got > want+1 {
			t.Errorf("with Every %d, 600 snapshots brought %d changes, want %d", every, got, want)
		}
		mustConverge(t, m)
	}
}
