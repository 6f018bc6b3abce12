package blackbox

import (
	"fmt"
	"maps"
	"strconv"
	"testing"
	"time"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// tellTime has every crate's label give the tick. A label is not blended, so a view shows when it was last sent.
func tellTime(s *sim) {
	for id := range s.World.Crates.All() {
		s.World.Crates.Edit(id).Label = fmt.Sprint(int64(s.Tick))
	}
}

func TestRowAtAReducedRateIsDrawnSmoothlyAndStopsWhereItIs(t *testing.T) {
	g := filteredGame(func(runner, crate) (relevance, bool) { return relevance{Every: 4}, true })
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=100ms"))
	id, x := m.World().Crates.Spawn(crate{}), 0.0
	for tick := range 240 {
		m.World().Crates.Edit(id).Pos.X++
		m.Step()
		c, _ := m.View(0).Crates.Get(id)
		if moved := c.Pos.X - x; tick > 120 && (moved < 0.5 || moved > 1.5) {
			t.Fatalf("a crate that goes 1 a tick was drawn going %v", moved)
		}
		x = c.Pos.X
	}
	m.Run(time.Second)
	if c, _ := m.View(0).Crates.Get(id); c.Pos.X != 240 {
		t.Errorf("the crate stopped at 240, and is drawn at %v", c.Pos.X)
	}
}

func TestSlowLinkFavoursHeavyRowsStarvesNoneAndGrowsNoQueue(t *testing.T) {
	const crates, heavy = 300, 10
	g := filteredGame(func(_ runner, c crate) (relevance, bool) { return relevance{Weight: c.Pos.Y}, true })
	g.Step = func(s *sim) {
		tellTime(s)
		for id := range s.World.Crates.All() {
			s.World.Crates.Edit(id).Pos.X = s.Rand().Float64() * 1e4
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=60ms,down.rate=50kbit,queue=2s"))
	for i := range crates {
		m.World().Crates.Spawn(crate{Pos: geom.V2(0, 1)})
		if i%(crates/heavy) == 0 {
			m.World().Crates.Spawn(crate{Pos: geom.V2(0, 20)})
		}
	}
	m.Run(8 * time.Second)
	stalest, slowest := map[float64]int{}, time.Duration(0)
	m.OnFrame(0, func(v *view) {
		for _, c := range v.World.Crates.All() {
			sent, _ := strconv.Atoi(c.Label)
			stalest[c.Pos.Y] = max(stalest[c.Pos.Y], int(m.Authority().Tick())-sent)
		}
		slowest = max(slowest, m.Client(0).Stats().RTT)
	})
	m.Run(8 * time.Second)
	t.Logf("the most ticks stale by weight: %v; the longest round trip: %v", stalest, slowest)
	if m.View(0).Crates.Len() != crates+heavy || stalest[20] > 40 || stalest[1] < 2*stalest[20] || stalest[1] > 180 {
		t.Error("the heavy crates are not fresher, or a light one starves")
	}
	if slowest > 250*time.Millisecond {
		t.Error("a queue has grown")
	}
}

func TestLargeWorldKeepsMovingThoughHardlyASnapshotArrivesWhole(t *testing.T) {
	const crates = 1000
	g := newGame()
	g.Step = func(s *sim) {
		for id := range s.World.Crates.All() {
			s.World.Crates.Edit(id).Pos = geom.V2(s.Rand().Float64()*1e4, s.Rand().Float64()*1e4)
		}
	}
	m := ripostetest.NewMatch(t, g)
	for range crates {
		m.World().Crates.Spawn(crate{})
	}
	m.Run(1500 * time.Millisecond)
	m.Authority().OnTick(func() { m.Link(0).DropNextDown(1) }) // the first packet of every snapshot
	m.Run(300 * time.Millisecond)
	before, whole := maps.Collect(m.View(0).Crates.All()), m.Client(0).Stats().Snapshots
	m.Run(300 * time.Millisecond)
	moved := 0
	for id, c := range m.View(0).Crates.All() {
		if c != before[id] {
			moved++
		}
	}
	whole = m.Client(0).Stats().Snapshots - whole
	if whole != 0 || moved < crates/2 {
		t.Errorf("%d snapshots arrived whole, and %d crates moved", whole, moved)
	}
}
