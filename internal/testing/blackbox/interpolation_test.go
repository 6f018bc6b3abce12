package blackbox

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func TestOthersAreDrawnWhereTheyWereAtTheViewsMoment(t *testing.T) {
	g := newGame()
	var id riposte.ID
	const startsAt = 400 // it must not creep before then, for all that its last change was long ago
	path := func(moment float64) float64 { return 3 * max(moment-startsAt, 0) }
	g.Step = func(s *sim) {
		if id == 0 {
			id = s.World.Crates.Spawn(crate{})
		}
		s.World.Crates.Edit(id).Pos.X = path(float64(s.Tick))
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=150ms,jitter=10ms"), ripostetest.FrameRate(144))
	m.Run(4 * time.Second)
	frames, off := 0, 0
	m.OnFrame(0, func(v *view) {
		c, _ := v.World.Crates.Get(id)
		frames++
		if math.Abs(c.Pos.X-path(v.Remote)) > 1.0/16 {
			off++
		}
	})
	m.Run(10 * time.Second)
	if off > frames/200 {
		t.Fatalf("the crate was off its path in %d of %d frames", off, frames)
	}
}

func TestTeleportIsNeverBlended(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Players(2), ripostetest.Net(badNet), ripostetest.FrameRate(144))
	m.Run(time.Second)
	m.OnFrame(1, func(v *view) {
		if r, _ := v.World.Runners.Get(m.ID(0)); r.Pos.X != 0 && r.Pos.X != 500 {
			t.Errorf("the runner was drawn on the way, at %v", r.Pos.X)
		}
	})
	*m.World().Runners.Edit(m.ID(0)) = runner{Pos: geom.V2(500, 0), Life: 1}
	m.RunUntil(time.Second, func() bool { return runnerOf(t, m, 1, 0).Pos.X == 500 })
}

// agreement returns the share of ticks in which the authority's SeenBy gave exactly what player 0's client had of
// player 1 when it made that tick's input.
func agreement(t *testing.T, config riposte.AuthorityConfig, net string) float64 {
	g := newGame()
	m := ripostetest.NewMatch(t, g, ripostetest.Players(2), ripostetest.Bots(), ripostetest.Net(net),
		ripostetest.Config(config))
	m.Run(3 * time.Second)
	drawn := map[riposte.Tick]geom.Vec2{}
	m.OnFrame(0, func(v *view) {
		lag := riposte.Lag(math.Round((v.Now - v.Remote) / riposte.Lag(1).Ticks()))
		_, made := drawn[v.Tick]
		if r, ok := v.World.Runners.SeenBy(v.Me, lag, m.ID(1)); ok && !made {
			drawn[v.Tick] = r.Pos
			if shown, _ := v.World.Runners.Get(m.ID(1)); shown.Pos.Dist(r.Pos) > 1.2*speed {
				t.Errorf("the screen has %v, and the look-up at its last tick %v", shown.Pos, r.Pos)
			}
		}
	})
	ticks, same := 0, 0
	g.Step = func(s *sim) {
		if want, ok := drawn[s.Tick]; ok {
			got, _ := s.World.Runners.SeenBy(m.ID(0), s.Lag(m.ID(0)), m.ID(1))
			ticks++
			if got.Pos == want {
				same++
			}
		}
	}
	m.Run(30 * time.Second)
	if ticks < 1500 {
		t.Fatalf("only %d ticks were compared", ticks)
	}
	return float64(same) / float64(ticks)
}

func TestAuthoritySeesExactlyWhatThePlayerSaw(t *testing.T) {
	if share := agreement(t, riposte.AuthorityConfig{}, "rtt=150ms"); share != 1 {
		t.Errorf("on a steady link they agree in %.4f of ticks", share)
	}
	if share := agreement(t, riposte.AuthorityConfig{}, badNet); share < 0.99 {
		t.Errorf("on a bad link they agree in %.4f of ticks", share)
	}
}

func TestLookBackStopsAtTheLimit(t *testing.T) {
	for name, config := range map[string]riposte.AuthorityConfig{
		"a short limit": {MaxLag: 100 * time.Millisecond}, "no compensation": {NoLagCompensation: true},
	} {
		if share := agreement(t, config, "rtt=150ms"); share > 0.05 {
			t.Errorf("with %s they agree in %.4f of ticks", name, share)
		}
	}
}
