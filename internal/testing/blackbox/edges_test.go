package blackbox

import (
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
)

func TestWithholdingAcknowledgementsDoesNotFreezeTargets(t *testing.T) {
	g := newGame()
	m := ripostetest.NewMatch(t, g, ripostetest.Players(2), ripostetest.Net("rtt=20ms"),
		ripostetest.Config(riposte.AuthorityConfig{MaxLag: 100 * time.Millisecond}))
	furthest := 0.0
	g.Step = func(s *sim) {
		now, _ := s.World.Runners.Get(m.ID(1))
		if then, ok := s.World.Runners.SeenBy(m.ID(0), s.Lag(m.ID(0)), m.ID(1)); ok {
			furthest = max(furthest, (now.Pos.X-then.Pos.X)/speed)
		}
	}
	m.SetInput(1, right)
	m.Run(time.Second)
	m.Link(0).DropNextDown(1000)
	m.Run(3 * time.Second)
	if furthest < 1 || furthest > 8 {
		t.Fatalf("with a limit of 6 ticks, the authority looked %v back", furthest)
	}
}

func TestControlsWorkWithinASecondOfTheAuthorityStalling(t *testing.T) {
	for _, stall := range []time.Duration{200 * time.Millisecond, 2 * time.Second, 8 * time.Second} {
		m := ripostetest.NewMatch(t, newGame(), ripostetest.Net("rtt=40ms"))
		m.Run(3 * time.Second)
		m.Stall(stall)
		m.Run(stall)
		m.SetInput(0, right)
		m.RunUntil(1100*time.Millisecond, func() bool { r, _ := m.World().Runners.Get(m.ID(0)); return r.Pos.X > 0 })
		mustConverge(t, m)
	}
}

func TestLevelChangeKeepsEventsAndNeverMixesRowsWithTheWrongLevel(t *testing.T) {
	for _, at := range []riposte.Tick{200, 201} {
		g := newGame()
		g.Step = func(s *sim) {
			if s.Tick == at {
				s.World.Heard.Emit(number{N: 1})
				s.World.Door.Edit().Open = s.World.Terrain.Set([]byte("new")) == nil
			}
		}
		g.Predict = func(p *prediction, _ input) {
			if p.World.Door.Get().Open != (p.World.Terrain.Get().Data == "new") {
				t.Fatalf("tick %d has the rows of another level", p.Tick)
			}
		}
		m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=50ms"))
		heard := hear(m, 0)
		m.Run(5 * time.Second)
		if len(*heard) != 1 || !m.View(0).Door.Get().Open {
			t.Errorf("a change at tick %d left the events %v and the door %+v", at, *heard, m.View(0).Door.Get())
		}
	}
}

func TestJoinMayChangeTheLevel(t *testing.T) {
	g := newGame()
	g.Join = func(s *sim, _ riposte.PlayerID) { s.World.Door.Edit().Open = s.World.Terrain.Set([]byte("map")) == nil }
	if m := ripostetest.NewMatch(t, g); m.View(0).Terrain.Get().Data != "map" {
		t.Fatal("the first view lacks the level")
	}
}

func TestKickingASenderSkipsNoOtherCommand(t *testing.T) {
	g := newGame()
	m := ripostetest.NewMatch(t, g, ripostetest.Players(3))
	var got []int
	g.Step = func(s *sim) {
		for from, said := range s.World.Say.All() {
			got = append(got, said.N)
			m.Authority().Kick(from, "rude")
		}
	}
	for _, p := range []int{0, 0, 1, 2} {
		if err := m.View(p).Say.Send(number{N: p}); err != nil {
			t.Fatal(err)
		}
	}
	m.Run(time.Second)
	if !slices.Equal(got, []int{0, 1, 2}) {
		t.Fatalf("the rules read %v", got)
	}
}

func TestLeaveMayKickEveryone(t *testing.T) {
	g := newGame()
	m := ripostetest.NewMatch(t, g, ripostetest.Players(2))
	leaves := 0
	g.Leave = func(s *sim, _ riposte.PlayerID) {
		leaves++
		for p := range s.Players() {
			m.Authority().Kick(p.ID, "the duel is over")
		}
	}
	m.Client(0).Close()
	m.Run(time.Second)
	if leaves != 2 || m.World().Runners.Len() != 0 {
		t.Fatalf("Leave ran %d times", leaves)
	}
}

func TestWhatIsGoneNeverReachesItsSuccessor(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	w := m.World()
	id := w.Crates.Spawn(crate{Label: "parent"})
	parent := w.Crates.Edit(id)
	w.Crates.Remove(id)
	w.Crates.Spawn(crate{Label: "child"})
	if parent.Label != "parent" {
		t.Errorf("a pointer to a removed crate reads %q", parent.Label)
	}

	old, _ := m.Authority().AddBot("old")
	m.Authority().Kick(old, "")
	next, _ := m.Authority().AddBot("next")
	w.Notes.Of(next).N = 7
	if w.Notes.Of(old) != nil || w.Notes.Of(next).N != 7 || old.Seat() != next.Seat() {
		t.Error("a player who left reaches the notes of the next in their seat")
	}
}

func TestFirstViewOfACrowdedWorldHasItsValuesAndThePlayer(t *testing.T) {
	g := newGame()
	g.Join = func(s *sim, id riposte.PlayerID) {
		s.World.Door.Edit().Open = true
		for range 1500 {
			s.World.Darts.Spawn(dart{Born: s.Tick})
			s.World.Crates.SpawnFor(id, crate{Label: "a label that is long"})
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=100ms"))
	if !m.View(0).Door.Get().Open || m.View(0).Runners.Len() != 1 {
		t.Fatal("the crates crowded out the door or the runner")
	}
	mustConverge(t, m)
}
