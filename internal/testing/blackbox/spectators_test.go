package blackbox

import (
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
)

var spectator = riposte.ClientConfig{Spectator: true}

func TestSpectatorWatchesAFullMatchAndTakesNoPart(t *testing.T) {
	g, calls := newGame(), 0
	g.MaxPlayers, g.MaxSpectators = 1, 1
	m := ripostetest.NewMatch(t, g, ripostetest.Net(badNet))
	g.Join = func(*sim, riposte.PlayerID) { calls++ }
	g.Leave = g.Join
	s := visit(m, g, spectator)
	mustBeOut(t, m, visit(m, g, spectator), "no room for a spectator (1 of 1)")

	heard := hear(m, 0)
	m.SetInput(0, input{Move: right.Move, Hold: true})
	m.SetInput(s, input{Throw: true})
	if err := m.View(s).Say.Send(number{N: 5}); err != nil {
		t.Fatal(err)
	}
	m.Run(2 * time.Second)
	if r := runnerOf(t, m, s, 0); r.Pos.X == 0 || r.Held != 0 || !m.Frame(s).Spectator || m.Frame(0).Spectator {
		t.Errorf("the spectator should see the runner move, and nothing that is the owner's: %+v", r)
	}
	if w := m.World(); w.Runners.Len() != 1 || w.Darts.Len() != 0 || len(*heard) != 1 {
		t.Errorf("there are %d runners and %d darts, and the player heard %v", w.Runners.Len(), w.Darts.Len(), *heard)
	}
	players, watchers := slices.Collect(m.Frame(0).Players()), slices.Collect(m.Frame(0).Spectators())
	if len(players) != 1 || len(watchers) != 1 || watchers[0].ID != m.ID(s) || !watchers[0].Spectator {
		t.Errorf("the players are %+v, and the spectators %+v", players, watchers)
	}
	mustConverge(t, m)

	m.Client(s).Close()
	m.Run(time.Second)
	if next := visit(m, g, spectator); m.Client(next).Err() != nil || calls != 0 {
		t.Errorf("the next spectator got %v, and Join and Leave ran %d times", m.Client(next).Err(), calls)
	}
}

func TestGameWithoutSpectatorsRefusesThem(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame())
	mustBeOut(t, m, visit(m, newGame(), spectator), "takes no spectators")
}

func TestSpectatorIsSentOnlyWhatInterestShowsThem(t *testing.T) {
	g := newGame()
	g.MaxSpectators = 1
	g.Configure = func(w *world) { w.Crates.Filter() }
	var public riposte.ID
	g.Interest = func(s *riposte.Survey[world]) {
		for range s.Viewers() {
			s.World.Crates.Show(public, riposte.Relevance{})
		}
	}
	m := ripostetest.NewMatch(t, g)
	public = m.World().Crates.Spawn(crate{})
	m.World().Crates.SpawnFor(m.ID(0), crate{Label: "hidden"})
	s := visit(m, g, spectator)
	m.Run(time.Second)
	if _, ok := m.View(s).Crates.Get(public); !ok || m.View(s).Crates.Len() != 1 {
		t.Errorf("the spectator sees %d crates", m.View(s).Crates.Len())
	}
}

func TestDroppedSpectatorResumes(t *testing.T) {
	g := newGame()
	g.MaxSpectators = 1
	m := ripostetest.NewMatch(t, g)
	s := visit(m, g, spectator)
	id := m.ID(s)
	m.Link(s).Set(noLink)
	m.Run(12 * time.Second)
	m.Link(s).Set(badNet)
	m.RunUntil(3*time.Second, func() bool { return m.Frame(s) != nil })
	if m.ID(s) != id || !m.Frame(s).Spectator {
		t.Errorf("spectator %d is back as %d", id, m.ID(s))
	}
}
