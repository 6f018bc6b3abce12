package blackbox

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

const (
	slowNet = "rtt=100ms,loss=2%,rate=256kbit"
	army    = 2000
)

func scatter(w *world, owner riposte.PlayerID) {
	for i := range army {
		w.Crates.SpawnFor(owner, crate{Pos: geom.V2(float64(i*7919%9000), float64(i*i*31%9000))})
	}
}

func mustKeepPlaying(t *testing.T, m *match, player int) {
	t.Helper()
	if gap := m.Client(player).Stats().LongestGap; gap > 500*time.Millisecond {
		t.Errorf("play froze for %v", gap)
	}
}

func TestPlayGoesOnWhileThousandsOfPredictedRowsComeAndGo(t *testing.T) {
	for _, shared := range []bool{false, true} {
		g := newGame()
		g.Configure = func(w *world) {
			if shared {
				w.Crates.Share()
			}
		}
		g.Step = func(s *sim) { s.World.Door.Edit().DartsFlyOn = int(s.Tick) % 1000 }
		m := ripostetest.NewMatch(t, g, ripostetest.Players(2), ripostetest.Net("rtt=100ms,loss=2%,down.rate=64kbit"),
			ripostetest.Audit(nil))
		m.SetInput(1, right)
		m.Run(time.Second)
		m.OnFrame(0, func(v *view) {
			other, _ := v.World.Runners.Get(m.ID(1))
			if behind := (trueRunner(m, 1).Pos.X - other.Pos.X) / speed; behind > 60 {
				t.Fatalf("the other player is drawn %v ticks behind", behind)
			}
			if behind := int(m.Authority().Tick()) - v.World.Door.Get().DartsFlyOn; behind%1000 > 45 {
				t.Fatalf("a Value is %v ticks behind", behind)
			}
		})
		scatter(m.World(), m.ID(0))
		m.RunUntil(10*time.Second, func() bool { return m.View(0).Crates.Len() == army })
		for id := range m.World().Crates.All() {
			m.World().Crates.Remove(id)
		}
		m.RunUntil(3*time.Second, func() bool { return m.View(0).Crates.Len() == 0 })
		mustKeepPlaying(t, m, 0)
	}
}

func TestPredictedRowsThatWaitTheirTurnNeitherGoBackNorFlicker(t *testing.T) {
	g := newGame()
	g.Predict = func(p *prediction, in input) {
		for id := range p.World.Crates.Owned(p.Player) {
			p.World.Crates.Edit(id).Pos.X += in.Move.X
		}
		for i := 0; in.Throw && i < 200; i++ {
			p.World.Crates.Spawn(crate{Pos: geom.V2(0, p.Rand().Float64()*9000)})
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=100ms,down.loss=5%,down.rate=64kbit"), ripostetest.Audit(nil))
	m.Run(2 * time.Second)
	drawn := map[riposte.ID]float64{}
	m.OnFrame(0, func(v *view) {
		for id, c := range v.World.Crates.All() {
			if x, ok := drawn[id]; ok && c.Pos.X < x-1 { // a frame shows a part of the next tick, which the controls may undo
				t.Fatalf("at tick %d a crate went back from %v to %v", v.Tick, x, c.Pos.X)
			}
			drawn[id] = c.Pos.X
		}
		if v.World.Crates.Len() != len(drawn) {
			t.Fatalf("at tick %d the view has %d of its %d crates", v.Tick, v.World.Crates.Len(), len(drawn))
		}
	})
	for range 4 {
		press(m, 0, input{Move: right.Move, Throw: true})
		m.SetInput(0, right)
		m.Run(500 * time.Millisecond)
	}
	m.SetInput(0, input{})
	m.Run(3 * time.Second)
	if corrections := m.Client(0).Stats().Corrections; len(drawn) != 800 || corrections != 0 {
		t.Errorf("%d crates were drawn, with %d corrections", len(drawn), corrections)
	}
	mustKeepPlaying(t, m, 0)
	mustConverge(t, m)
}

func TestMispredictionIsCorrectedThoughTheBacklogNeverEnds(t *testing.T) {
	g := newGame()
	var still riposte.ID
	g.Predict = func(p *prediction, in input) {
		if in.Throw {
			p.World.Crates.Edit(still).Label = "thrown"
			p.World.Crates.Spawn(crate{Label: "thrown"})
		}
	}
	g.Step = func(s *sim) {
		for id, c := range s.World.Crates.All() {
			switch {
			case id == still:
				s.World.Crates.Edit(id).Label = ""
			case c.Label == "thrown":
				s.World.Crates.Remove(id)
			default:
				s.World.Crates.Edit(id).Pos.X = s.Rand().Float64() * 9000
			}
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Net(slowNet), ripostetest.Audit(nil))
	still = m.World().Crates.SpawnFor(m.ID(0), crate{})
	scatter(m.World(), m.ID(0))
	m.RunUntil(10*time.Second, func() bool { return m.View(0).Crates.Len() == army+1 })
	thrown := func() (n int) {
		for _, c := range m.View(0).Crates.All() {
			if c.Label == "thrown" {
				n++
			}
		}
		return n
	}
	press(m, 0, input{Throw: true})
	if thrown() != 2 {
		t.Fatalf("%d crates were predicted to be thrown, want 2", thrown())
	}
	m.RunUntil(3*time.Second, func() bool { return thrown() == 0 })
	mustKeepPlaying(t, m, 0)
}
