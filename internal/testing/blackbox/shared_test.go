package blackbox

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// sharedGame has crates that slide right for ever, and rumble at every hundredth unit. Anyone who holds lifts them all,
// and anyone who throws breaks them.
func sharedGame() *game {
	return &game{
		Name: "shared", MaxSpectators: 1,
		Configure: func(w *world) { w.Crates.Share() },
		Predict: func(p *prediction, in input) {
			for id := range p.World.Crates.All() {
				if in.Throw {
					p.World.Crates.Remove(id)
				} else if in.Hold {
					p.World.Crates.Edit(id).Pos.Y++
				}
			}
		},
		Advance: slide,
	}
}

func slide(p *prediction) {
	for id := range p.World.Crates.All() {
		c := p.World.Crates.Edit(id)
		c.Pos.X++
		if int(c.Pos.X)%100 == 0 {
			p.World.Heard.Emit(number{N: int(c.Pos.X)})
		}
	}
}

func sharedMatch(t *testing.T, net string) (m *match, at func(player int) geom.Vec2) {
	m = ripostetest.NewMatch(t, sharedGame(), ripostetest.Players(2), ripostetest.Net(net))
	id := m.World().Crates.Spawn(crate{})
	m.Run(time.Second)
	return m, func(player int) geom.Vec2 { c, _ := m.View(player).Crates.Get(id); return c.Pos }
}

func TestSharedRowAnswersAtOnceAndCorrectsOnlyTheOthers(t *testing.T) {
	m, at := sharedMatch(t, "rtt=150ms")
	const spawn = 1 // which nobody predicted
	m.SetInput(0, input{Hold: true})
	m.Step()
	if at(0).Y == 0 || at(1).Y != 0 {
		t.Fatalf("in the first frame, the lifter has the crate at %v and the other at %v", at(0), at(1))
	}
	m.Run(300 * time.Millisecond)
	m.SetInput(0, input{})
	for range 120 {
		before := at(1).Y
		m.Step()
		if at(1).Y < before || at(1).Y > before+2 {
			t.Fatalf("the other's crate jumped from %v to %v", before, at(1).Y)
		}
	}
	lifter, other := m.Client(0).Stats().Corrections, m.Client(1).Stats().Corrections
	if lifter != spawn || other <= spawn || at(0).Y != at(1).Y {
		t.Errorf("after %d and %d corrections they have the crate at %v and %v", lifter, other, at(0), at(1))
	}
	mustConverge(t, m)
}

func TestEveryoneRunsAdvanceAheadAndItsEventsFireOnce(t *testing.T) {
	m, at := sharedMatch(t, badNet)
	watcher := visit(m, sharedGame(), spectator)
	m.RunUntil(5*time.Second, func() bool { return at(0).X > 250 })
	var heard [3][]int
	for _, p := range []int{0, 1, watcher} {
		m.OnFrame(p, func(v *view) {
			for _, n := range v.World.Heard.All() {
				heard[p] = append(heard[p], n.N)
				for _, c := range m.World().Crates.All() {
					if c.Pos.X >= float64(n.N) {
						t.Errorf("player %d heard of %d no sooner than the authority", p, n.N)
					}
				}
			}
		})
	}
	m.RunUntil(time.Minute, func() bool { return at(0).X > 1250 })
	for p, got := range heard {
		if len(got) != 10 {
			t.Errorf("of ten rumbles, player %d heard %v", p, got)
		}
	}
}

func TestRemovalOfASharedRowIsPredictedAndTakenBackIfItIsLost(t *testing.T) {
	m, _ := sharedMatch(t, "rtt=150ms")
	m.Link(0).DropNextUp(20)
	press(m, 0, input{Throw: true})
	m.Step()
	if m.View(0).Crates.Len() != 0 {
		t.Fatal("the crate should break at once")
	}
	m.RunUntil(time.Second, func() bool { return m.View(0).Crates.Len() == 1 })

	m.Run(time.Second)
	press(m, 0, input{Throw: true})
	for range 60 {
		m.Step()
		if m.View(0).Crates.Len() != 0 {
			t.Fatal("the broken crate came back")
		}
	}
	if m.View(1).Crates.Len() != 0 {
		t.Error("the other player still has the crate")
	}
}

func TestSharedRowThatAPlayerSpawnsIsThereOnceForEveryone(t *testing.T) {
	g := sharedGame()
	g.Predict = func(p *prediction, in input) {
		if in.Throw {
			p.World.Crates.Spawn(crate{})
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Players(2), ripostetest.Net("rtt=150ms"))
	m.Run(time.Second)
	press(m, 0, input{Throw: true})
	for range 60 {
		m.Step()
		if m.View(0).Crates.Len() != 1 || m.View(1).Crates.Len() > 1 {
			t.Fatalf("the players see %d and %d crates", m.View(0).Crates.Len(), m.View(1).Crates.Len())
		}
	}
	for id, truth := range m.World().Crates.All() {
		for p := range 2 {
			c, _ := m.View(p).Crates.Get(id)
			if ahead := m.Frame(p).Now - float64(m.Authority().Tick()); math.Abs(c.Pos.X-truth.Pos.X-ahead) > 0.1 {
				t.Errorf("player %d is %v ticks ahead, and has the crate at %v, not %v", p, ahead, c.Pos, truth.Pos)
			}
		}
	}
}

func TestMisuseOfSharingIsNamed(t *testing.T) {
	g, reported := sharedGame(), ""
	g.Advance = func(p *prediction) { p.World.Door.Edit().Open = true }
	report := func(err error) { reported = err.Error() }
	m := ripostetest.NewMatch(t, g, ripostetest.Config(riposte.AuthorityConfig{Report: report}))
	if !strings.Contains(reported, "Door was changed by Advance") || m.World().Door.Get().Open {
		t.Errorf("the report is %q", reported)
	}

	type private struct{ Runners riposte.Table[runner] }
	_, err := (&riposte.Game[private, input]{Name: "x", Configure: func(w *private) { w.Runners.Share() }}).Fingerprint()
	if err == nil || !strings.Contains(err.Error(), "remove its OwnerOnly or Coarse") {
		t.Errorf("sharing fields that others get coarsely gave %v", err)
	}
}
