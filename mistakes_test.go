package riposte_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
)

type (
	forgetful struct{ Kept, Lost int }
	pointy    struct{ Friends []int }
	copied    struct{ N int }
	twice     struct{ N int }
	stepless  struct{ X float64 }
	mute      struct{ N int }
	wordy     struct{ A, B [2]string }
)

func (v *forgetful) Describe(f *riposte.Fields) { riposte.Int(f, &v.Kept, 0, 1) }
func (v *pointy) Describe(*riposte.Fields)      {}
func (v copied) Describe(f *riposte.Fields)     { riposte.Int(f, &v.N, 0, 1) }
func (v *twice) Describe(f *riposte.Fields)     { riposte.Int(f, &v.N, 0, 1); riposte.Int(f, &v.N, 0, 1) }
func (v *stepless) Describe(f *riposte.Fields)  { riposte.Float(f, &v.X, 0, 1, 0) }
func (v *wordy) Describe(f *riposte.Fields) {
	for i := range 2 {
		riposte.String(f, &v.A[i], 400)
		riposte.String(f, &v.B[i], 400)
	}
}

func startWith[W any]() error {
	_, err := (&riposte.Game[W, struct{}]{Name: "test"}).Fingerprint()
	return err
}

type tableOf[T any] struct{ Rows riposte.Table[T] }

func TestMistakeInADescriptionIsNamedAtStartUp(t *testing.T) {
	type loose struct{ Score int }
	for want, err := range map[string]error{
		"forgetful.Lost is not described":                   startWith[tableOf[forgetful]](),
		"pointy.Friends is a []int":                         startWith[tableOf[pointy]](),
		"describes a copy, not copied.N":                    startWith[tableOf[copied]](),
		"twice.N is described twice":                        startWith[tableOf[twice]](),
		"stepless.X: a value is out of range":               startWith[tableOf[stepless]](),
		"Rows: riposte_test.mute needs a method Describe":   startWith[tableOf[mute]](),
		"wordy can take":                                    startWith[tableOf[wordy]](),
		"loose.Score would not be sent":                     startWith[loose](),
		"*riposte_test.mute needs a method UnmarshalBinary": startWith[struct{ Map riposte.Level[mute] }](),
	} {
		if !errors.Is(err, riposte.ErrInvalidGame) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMistakeInTheRulesIsReportedOnce(t *testing.T) {
	for want, spoil := range map[string]func(*game){
		"door.DartsFlyOn went out of the range that Describe gives it, 0 to 1000,": func(g *game) {
			g.Step = func(s *sim) { s.World.Door.Edit().DartsFlyOn = 1001 }
		},
		"Crates was full": func(g *game) {
			g.Configure = func(w *world) { w.Crates.SetLimit(3) }
			g.Step = func(s *sim) { s.World.Crates.Spawn(crate{}) }
		},
		"Door was changed by Predict": func(g *game) {
			g.Predict = func(p *prediction, _ input) { p.World.Door.Edit().Open = true }
		},
		"Runners was changed through a view": func(g *game) {
			g.Bot = func(v *view) input { v.World.Runners.Edit(v.Me).Held = 1; return input{} }
		},
	} {
		g := newGame()
		spoil(g)
		var got []string
		m := ripostetest.NewMatch(t, g, ripostetest.Players(0),
			ripostetest.Config(riposte.AuthorityConfig{Report: func(err error) { got = append(got, err.Error()) }}))
		id, err := m.Authority().AddBot("")
		m.Run(time.Second)
		if err != nil || len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q and %v, want one report of %q", got, err, want)
		}
		r, _ := m.World().Runners.Get(id)
		if d := m.World().Door.Get(); d.Open || d.DartsFlyOn > 1000 || r.Held != 0 || m.World().Crates.Len() > 3 {
			t.Errorf("%s, and took effect", want)
		}
	}
}
