package blackbox

import (
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	wire "github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/ripostetest"
)

// forge has player 0 send, for some ticks, nothing but the forgeries that are made for each.
func forge(t *testing.T, m *match, ticks int, made func(now riposte.Tick) []forgery) {
	t.Helper()
	for range ticks {
		m.Hide(0, 50*time.Millisecond)
		for _, f := range made(m.Authority().Tick()) {
			if err := f.send(m.Client(0)); err != nil {
				t.Fatal(err)
			}
		}
		m.Step()
	}
}

func trueRunner(m *match, player int) runner {
	r, _ := m.World().Runners.Get(m.ID(player))
	return r
}

func TestFloodOfInputsMovesAndFiresNoFaster(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	flood := func(now riposte.Tick) (all []forgery) {
		for first := now - 20; first < now+100; first += 10 {
			all = append(all, forgery{First: first, Seen: now, Count: 20, Input: input{Move: right.Move, Throw: true}})
		}
		return all
	}
	forge(t, m, 20, flood)
	before := trueRunner(m, 0)
	forge(t, m, 120, flood)
	if r := trueRunner(m, 0); r.Pos.X-before.Pos.X != 120*speed || r.Throws-before.Throws != 120 {
		t.Fatalf("in 120 ticks the runner went from %+v to %+v", before, r)
	}
}

func TestInputsThatWereHeldBackAreNeverMadeUpFor(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	forge(t, m, 40, func(riposte.Tick) []forgery { return nil })
	forge(t, m, 10, func(now riposte.Tick) []forgery { return []forgery{{First: now - 25, Count: 25, Input: right}} })
	if r := trueRunner(m, 0); r.Pos.X != 0 {
		t.Fatalf("late inputs moved the runner to %v", r.Pos)
	}
}

func TestInputOutOfRangeGetsItsSenderKicked(t *testing.T) {
	g := newGame()
	m := ripostetest.NewMatch(t, g)
	g.Step = func(s *sim) {
		if move := s.Input(m.ID(0)).Move; move.X != 0 {
			t.Fatalf("the rules got a move of %v", move)
		}
	}
	forge(t, m, 1, func(now riposte.Tick) []forgery { return []forgery{{First: now + 1, Count: 10, Overreach: true}} })
	m.Run(time.Second)
	mustBeOut(t, m, 0, "the client misbehaved")
}

func TestClientWithFasterRulesIsOnlyCorrected(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=50ms"))
	hasty := newGame()
	hasty.Predict = func(p *prediction, in input) { predict(p, in); predict(p, in) }
	p := visit(m, hasty, riposte.ClientConfig{})
	m.SetInput(p, right)
	m.Run(time.Second)
	before := trueRunner(m, p).Pos.X
	for range 60 {
		m.Step()
	}
	if moved := trueRunner(m, p).Pos.X - before; moved != 60*speed || m.Client(p).Stats().Corrections < 30 {
		t.Fatalf("it moved %v in 60 ticks, with %d corrections", moved, m.Client(p).Stats().Corrections)
	}
}

func TestNobodyActsAsAnotherPlayer(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	victim := visit(m, newGame(), riposte.ClientConfig{Name: "Ann", Tab: 7})
	heard := hear(m, victim)
	impersonate(m.Client(0), m.ID(victim))
	m.SetInput(0, right)
	if err := m.View(0).Say.Send(number{N: 1}); err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second)
	const fromSeatZero = 100
	if r := trueRunner(m, victim); r.Pos.X != 0 || !slices.Equal(*heard, []int{fromSeatZero}) {
		t.Errorf("the victim is at %v, and heard %v", r.Pos, *heard)
	}

	// Her name, tab and id are no use without her key, even while she is away.
	m.Client(victim).Suspend()
	m.Run(time.Second)
	thief := m.Dial(newGame(), riposte.ClientConfig{Name: "Ann", Tab: 7})
	if err := claim(m.Client(thief), m.ID(victim), m.Now()); err != nil {
		t.Fatal(err)
	}
	m.Run(time.Second)
	mustBeOut(t, m, thief, "refused")
	if twin := visit(m, newGame(), riposte.ClientConfig{Name: "Ann", Tab: 7}); m.ID(twin) == m.ID(victim) {
		t.Error("another key took her seat")
	}
}

func TestClaimOfAnOldViewIsCutToTheLimit(t *testing.T) {
	for name, c := range map[string]struct {
		net    string
		maxLag time.Duration
		limit  float64 // in ticks
	}{
		"by MaxLag":         {"rtt=200ms", 100 * time.Millisecond, 6},
		"by the round trip": {"rtt=20ms", time.Second, 18},
	} {
		g := newGame()
		g.Configure = func(w *world) { w.Runners.Extrapolate(nil) }
		m := ripostetest.NewMatch(t, g, ripostetest.Players(2), ripostetest.Net(c.net),
			ripostetest.Config(riposte.AuthorityConfig{MaxLag: c.maxLag}))
		m.SetInput(1, right)
		m.Run(3 * time.Second)
		furthest := 0.0
		g.Step = func(s *sim) {
			if then, ok := s.World.Runners.SeenBy(m.ID(0), s.Lag(m.ID(0)), m.ID(1)); ok {
				furthest = max(furthest, (trueRunner(m, 1).Pos.X-then.Pos.X)/speed)
			}
		}
		for _, ahead := range []int64{0, 1, wire.FullyAhead / 4, wire.FullyAhead, -wire.FullyAhead} {
			for _, age := range []riposte.Tick{-1e6, 0, 10, 20, 40, 100, 1e6} {
				forge(t, m, 20, func(now riposte.Tick) []forgery {
					return []forgery{{First: now + 10, Seen: now - age, Count: 2, Lag: 1 << 20, Ahead: ahead}}
				})
			}
		}
		// The floor is a tick below the limit, for Lag.Earlier, and snapshots are two ticks apart.
		if furthest < c.limit-4 || furthest > c.limit+3 {
			t.Errorf("with a limit of %v ticks %s, the authority looked %v back", c.limit, name, furthest)
		}
	}
}

func TestInputsStampedAMillionTicksOffAreIgnored(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=50ms"))
	for _, off := range []riposte.Tick{1e6, -1e6} {
		forge(t, m, 60, func(now riposte.Tick) []forgery {
			return []forgery{{First: now + off, Seen: now, Count: 20, Input: right}}
		})
	}
	if r := trueRunner(m, 0); r.Pos.X != 0 {
		t.Fatalf("they moved the runner to %v", r.Pos)
	}
	m.SetInput(0, right)
	m.RunUntil(time.Second, func() bool { return trueRunner(m, 0).Pos.X > 0 })
}
