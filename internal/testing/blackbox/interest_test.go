package blackbox

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

type (
	survey    = riposte.Survey[world]
	relevance = riposte.Relevance
)

// filteredGame shows each viewer the crates that judge lets through.
func filteredGame(judge func(me runner, c crate) (relevance, bool)) *game {
	g := newGame()
	g.Configure = func(w *world) { w.Crates.Filter() }
	g.Interest = func(s *survey) {
		for viewer := range s.Viewers() {
			me, _ := s.World.Runners.Get(viewer)
			for id, c := range s.World.Crates.All() {
				if r, ok := judge(me, c); ok {
					s.World.Crates.Show(id, r)
				}
			}
		}
	}
	return g
}

func nearby(me runner, c crate) (relevance, bool) {
	d := c.Pos.Dist(me.Pos)
	return relevance{Fringe: d > 100}, d < 110
}

func sees(m *match, player int, id riposte.ID) bool {
	_, ok := m.View(player).Crates.Get(id)
	return ok
}

func TestWhatIsFilteredIsNeverSent(t *testing.T) {
	bytesWith := func(hidden int) uint64 {
		g := filteredGame(nearby)
		m := ripostetest.NewMatch(t, g, ripostetest.Net(badNet))
		near := m.World().Crates.Spawn(crate{})
		for range hidden {
			m.World().Crates.Spawn(crate{Pos: geom.V2(500, 0), Label: "a secret"})
		}
		g.Step = func(s *sim) {
			for id := range s.World.Crates.All() {
				s.World.Crates.Edit(id).Pos.Y = float64(s.Tick % 50)
			}
		}
		m.Run(4 * time.Second)
		if !sees(m, 0, near) || m.View(0).Crates.Len() != 1 {
			t.Fatalf("the player sees %d crates, want the near one", m.View(0).Crates.Len())
		}
		mustConverge(t, m)
		return m.Client(0).Stats().BytesReceived
	}
	if without, with := bytesWith(0), bytesWith(100); with != without {
		t.Errorf("the player got %d bytes, and %d with 100 hidden crates", without, with)
	}
}

func TestEachViewerHasTheirOwnViewAndAlwaysTheirOwnRows(t *testing.T) {
	m := ripostetest.NewMatch(t, filteredGame(nearby), ripostetest.Players(2), ripostetest.Net(badNet))
	w := m.World()
	w.Runners.Edit(m.ID(1)).Pos.X = 1000
	ids := []riposte.ID{
		w.Crates.Spawn(crate{}), w.Crates.Spawn(crate{Pos: geom.V2(1000, 0)}),
		w.Crates.SpawnFor(m.ID(0), crate{Pos: geom.V2(5000, 0)}),
	}
	m.Run(time.Second)
	for player, want := range [][]bool{{true, false, true}, {false, true, false}} {
		for i, id := range ids {
			if sees(m, player, id) != want[i] {
				t.Errorf("that player %d sees crate %d is %v", player, i, !want[i])
			}
		}
	}
	mustConverge(t, m)
}

func TestRowOnTheFringeNeitherComesNorGoes(t *testing.T) {
	m := ripostetest.NewMatch(t, filteredGame(nearby), ripostetest.Net(badNet))
	id := m.World().Crates.Spawn(crate{Pos: geom.V2(200, 0)})
	for _, stop := range []struct {
		x    float64
		seen bool
	}{{105, false}, {95, true}, {105, true}, {109, true}, {115, false}, {105, false}} {
		m.World().Crates.Edit(id).Pos.X = stop.x
		m.Run(time.Second)
		if sees(m, 0, id) != stop.seen {
			t.Fatalf("that the crate is seen at %v is %v", stop.x, !stop.seen)
		}
		mustConverge(t, m)
	}
}

func TestLateJoinerMaySeeAReferenceToWhatIsHidden(t *testing.T) {
	m := ripostetest.NewMatch(t, filteredGame(nearby), ripostetest.Net(badNet))
	hidden := m.World().Crates.Spawn(crate{Pos: geom.V2(500, 0), Label: "hidden"})
	top := m.World().Crates.Spawn(crate{Under: hidden})
	m.Run(3 * time.Second)
	late := m.Join()
	mustConverge(t, m)
	if c, _ := m.View(late).Crates.Get(top); c.Under != hidden || sees(m, late, hidden) {
		t.Fatalf("the late joiner sees %+v, and %d crates", c, m.View(late).Crates.Len())
	}
	m.World().Crates.Edit(hidden).Pos.X = 0
	m.RunUntil(time.Second, func() bool { return sees(m, late, hidden) })
}

func TestFilteredEventReachesThoseItConcerns(t *testing.T) {
	g := newGame()
	g.Configure = func(w *world) {
		w.Heard.Filter(func(p riposte.PlayerID, _ riposte.Tick, n number) bool {
			r, _ := w.Runners.Get(p)
			return r.Pos.X == float64(n.N)
		})
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Players(2), ripostetest.Net(badNet))
	heard, w := []*[]int{hear(m, 0), hear(m, 1)}, m.World()
	w.Runners.Edit(m.ID(1)).Pos.X = 1
	for n := range 3 {
		w.Heard.Emit(number{N: n})
	}
	w.Heard.EmitTo(m.ID(0), number{N: 1})
	m.Run(2 * time.Second)
	if !slices.Equal(*heard[0], []int{0, 1}) || !slices.Equal(*heard[1], []int{1}) {
		t.Errorf("the players heard %v and %v", *heard[0], *heard[1])
	}
}

func TestFilteredRosterHoldsOnlyThoseInViewAndOnesOwnNotices(t *testing.T) {
	g := newGame()
	g.FilterRoster, g.Configure = true, func(w *world) { w.Runners.Filter() }
	g.Interest = func(s *survey) {
		for viewer := range s.Viewers() {
			me, _ := s.World.Runners.Get(viewer)
			for id, r := range s.World.Runners.All() {
				if r.Pos.Dist(me.Pos) < 100 {
					s.World.Runners.Show(id, relevance{})
				}
			}
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Net(badNet))
	m.OnFrame(0, func(v *view) {
		for _, n := range v.Notices() {
			if n.Player != v.Me {
				t.Errorf("the first player was told %+v", n)
			}
		}
	})
	near, far := m.Join(), m.Join()
	m.World().Runners.Edit(m.ID(far)).Pos.X = 1000
	m.Run(time.Second)
	for player, want := range map[int]string{0: "Player 1, Player 2", near: "Player 1, Player 2", far: "Player 3"} {
		var names []string
		for p := range m.Frame(player).Players() {
			names = append(names, p.Name)
		}
		if got := strings.Join(names, ", "); got != want || m.View(player).Runners.Len() != len(names) {
			t.Errorf("player %d knows of %s and sees %d runners, want %s", player, got, m.View(player).Runners.Len(), want)
		}
	}
	mustConverge(t, m)
}

func TestViewerWhomTheSurveyNeverReachesStillPlays(t *testing.T) {
	g := filteredGame(nil)
	g.Interest = func(s *survey) {
		for range s.Viewers() {
			for id := range s.World.Crates.All() {
				s.World.Crates.Show(id, relevance{Weight: math.NaN(), Every: -1})
			}
			s.World.Crates.Show(12345, relevance{})
			break
		}
	}
	m := ripostetest.NewMatch(t, g, ripostetest.Players(2))
	m.World().Crates.Spawn(crate{})
	m.World().Door.Edit().Open = true
	m.Run(time.Second)
	if a, b := m.View(0), m.View(1); a.Crates.Len()+b.Crates.Len() != 1 || !a.Door.Get().Open || !b.Door.Get().Open {
		t.Errorf("the players see %d and %d crates, or miss the door", a.Crates.Len(), b.Crates.Len())
	}
}

func TestMisuseOfInterestIsReportedOnce(t *testing.T) {
	const shown, late = "was shown outside a loop", "was configured outside Game.Configure"
	eachViewer := func(do func(*world, riposte.PlayerID)) func(*survey) {
		return func(s *survey) {
			for viewer := range s.Viewers() {
				do(s.World, viewer)
			}
		}
	}
	for name, c := range map[string]struct {
		step     func(*sim)
		interest func(*survey)
		want     string
	}{
		"Show in Step": {step: func(s *sim) { s.World.Crates.Show(1, relevance{}) }, want: "Crates " + shown},
		"Show with no viewer": {interest: func(s *survey) { s.World.Crates.Show(1, relevance{}) },
			want: "Crates " + shown},
		"a late Filter":          {step: func(s *sim) { s.World.Darts.Filter() }, want: late},
		"a late Events.Filter":   {step: func(s *sim) { s.World.Heard.Filter(nil) }, want: late},
		"an edit with no viewer": {interest: func(s *survey) { s.World.Door.Edit().Open = true }, want: "Door was changed"},
		"Show with no Filter": {
			interest: eachViewer(func(w *world, p riposte.PlayerID) { w.Runners.Show(p, relevance{}) }), want: "call its Filter",
		},
		"an edit of the viewer's row": {
			interest: eachViewer(func(w *world, p riposte.PlayerID) { w.Runners.Edit(p).Held = 1 }), want: "Runners was changed",
		},
	} {
		g := filteredGame(nil)
		g.Step, g.Interest = c.step, c.interest
		var got []string
		m := ripostetest.NewMatch(t, g,
			ripostetest.Config(riposte.AuthorityConfig{Report: func(err error) { got = append(got, err.Error()) }}))
		m.Run(200 * time.Millisecond)
		if len(got) != 1 || !strings.Contains(got[0], c.want) {
			t.Errorf("%s: got %q, want one report of %q", name, got, c.want)
		}
	}
}
