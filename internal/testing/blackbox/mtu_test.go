package blackbox

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func TestJoinAndFullSnapshotCrossAPathThatDropsLargePackets(t *testing.T) {
	const crates = 5000
	level := strings.Repeat("hills ", 50_000)
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=50ms,mtu=1280"), ripostetest.Bots(),
		ripostetest.Setup(func(w *world) error { return w.Terrain.Set([]byte(level)) }))
	for i := range crates {
		m.World().Crates.Spawn(crate{Pos: geom.V2(float64(i), 0), Label: fmt.Sprint("crate ", i)})
	}
	late := m.Join()
	// Oversized snapshots would get through in the end, in their small last packets, but far more slowly.
	m.RunUntil(2*time.Second, func() bool { return m.View(late).Crates.Len() == crates })
	if m.View(late).Terrain.Get().Data != level {
		t.Error("the late joiner has another level")
	}
	mustConverge(t, m)
}
