package blackbox

import (
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
)

// Events that name rows and players.

type clue struct {
	N   int
	Row riposte.ID
	Who riposte.PlayerID
}

func (c *clue) Describe(f *riposte.Fields) {
	riposte.Int(f, &c.N, 0, 1<<20)
	riposte.Ref(f, &c.Row)
	riposte.Who(f, &c.Who)
}

type hunt struct {
	Wood    riposte.Level[terrain]
	Hunters riposte.PerPlayer[clue]
	Prey    riposte.Table[clue]
	Clues   riposte.Events[clue]
}

// newHunt shows everyone the prey whose N is even, and nobody another hunter.
func newHunt(configure func(*hunt), relevance riposte.Relevance) *riposte.Game[hunt, input] {
	return &riposte.Game[hunt, input]{
		Name: "hunt", Version: "1", Configure: configure,
		Predict: func(p *riposte.Prediction[hunt], in input) {
			if in.Throw {
				p.World.Clues.Emit(clue{N: 9})
			}
		},
		Interest: func(s *riposte.Survey[hunt]) {
			for range s.Viewers() {
				for id, prey := range s.World.Prey.All() {
					if prey.N%2 == 0 {
						s.World.Prey.Show(id, relevance)
					}
				}
			}
		},
	}
}

func TestEventThatNamesWhatIsHiddenIsHiddenToo(t *testing.T) {
	hide := func(w *hunt) { w.Prey.Filter(); w.Hunters.Filter() }
	all := []int{0, 1, 2, 3, 4, 5, 6, 9}
	for name, c := range map[string]struct {
		configure func(*hunt)
		away      bool
		want      []int
	}{
		"by default":        {hide, false, []int{0, 2, 4, 6}},
		"from someone away": {hide, true, []int{0, 2, 4, 6}},
		"not for bandwidth": {func(w *hunt) { w.Prey.FilterForBandwidth(); w.Hunters.FilterForBandwidth() }, false, all},
		"not if the game picks": {func(w *hunt) {
			hide(w)
			w.Clues.Filter(func(riposte.PlayerID, riposte.Tick, clue) bool { return true })
		}, false, all},
	} {
		m := ripostetest.NewMatch(t, newHunt(c.configure, riposte.Relevance{}), ripostetest.Players(2), ripostetest.Net(badNet))
		var got []int
		m.OnFrame(0, func(v *riposte.View[hunt]) {
			for _, c := range v.World.Clues.All() {
				got = append(got, c.N)
			}
		})
		w := m.World()
		doomed := []riposte.ID{w.Prey.Spawn(clue{N: 2}), w.Prey.Spawn(clue{N: 3})}
		m.Run(time.Second)
		if c.away {
			m.Cut(0, 15*time.Second)
			m.Run(12 * time.Second)
		}
		hidden := w.Prey.Spawn(clue{N: 1})
		w.Clues.Emit(clue{N: 0, Row: w.Prey.Spawn(clue{N: 0})})
		w.Clues.Emit(clue{N: 1, Row: hidden})
		for i, id := range doomed {
			w.Prey.Remove(id)
			w.Clues.Emit(clue{N: 2 + i, Row: id})
		}
		w.Clues.Emit(clue{N: 4, Who: m.ID(0)})
		w.Clues.Emit(clue{N: 5, Who: m.ID(1)})
		w.Clues.EmitTo(m.ID(0), clue{N: 6, Row: hidden})
		m.SetInput(1, input{Throw: true})
		m.Step()
		m.SetInput(1, input{})
		m.Run(time.Second)
		w.Prey.Edit(hidden).N = 0 // to show it later is not to tell what it did before
		m.Run(10 * time.Second)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestEventWaitsForTheRowThatItNames(t *testing.T) {
	g := newHunt(func(w *hunt) { w.Prey.Filter() }, riposte.Relevance{Every: 256})
	m := ripostetest.NewMatch(t, g, ripostetest.Net("rtt=100ms,loss=10%,rate=128kbit"))
	fired := 0
	m.OnFrame(0, func(v *riposte.View[hunt]) {
		for _, c := range v.World.Clues.All() {
			fired++
			if prey, ok := v.World.Prey.Get(c.Row); !ok || prey.N < c.N {
				t.Fatalf("%+v fired where its row is %+v, %v", c, prey, ok)
			}
		}
	})
	var ids []riposte.ID
	for n := range 3000 {
		ids = append(ids, m.World().Prey.Spawn(clue{N: 2 * n}))
	}
	for n := range 100 {
		prey := m.World().Prey.Edit(ids[2999-n%7*400])
		prey.N += 2
		m.World().Clues.Emit(clue{N: prey.N, Row: ids[2999-n%7*400]})
		m.Run(50 * time.Millisecond)
	}
	m.RunUntil(3*time.Second, func() bool { return fired == 100 })
}
