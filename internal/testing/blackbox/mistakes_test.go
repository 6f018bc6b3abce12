package blackbox

import (
	"errors"
	"io/fs"
	"log"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/transport"
)

type (
	forgetful struct{ Kept, Lost int }
	pointy    struct{ Friends []int }
	copied    struct{ N int }
	twice     struct{ N int }
	stepless  struct{ X float64 }
	mute      struct{ N int }
	distant   struct{ X float32 }
	keen      struct{ Aim float32 }
	wordy     struct{ A, B [2]string }
)

func (v *forgetful) Describe(f *riposte.Fields) { riposte.Int(f, &v.Kept, 0, 1) }
func (v *pointy) Describe(*riposte.Fields)      {}
func (v copied) Describe(f *riposte.Fields)     { riposte.Int(f, &v.N, 0, 1) }
func (v *twice) Describe(f *riposte.Fields)     { riposte.Int(f, &v.N, 0, 1); riposte.Int(f, &v.N, 0, 1) }
func (v *stepless) Describe(f *riposte.Fields)  { riposte.Float(f, &v.X, 0, 1, 0) }
func (v *distant) Describe(f *riposte.Fields)   { riposte.Float(f, &v.X, -1e9, 0, 1.0/1024) }
func (v *keen) Describe(f *riposte.Fields)      { riposte.Angle(f, &v.Aim, 25) }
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
		"forgetful.Lost is not described":               startWith[tableOf[forgetful]](),
		"pointy.Friends is a []int":                     startWith[tableOf[pointy]](),
		"describes a copy, not copied.N":                startWith[tableOf[copied]](),
		"twice.N is described twice":                    startWith[tableOf[twice]](),
		"stepless.X: a value is out of range":           startWith[tableOf[stepless]](),
		"Rows: blackbox.mute needs a method Describe":   startWith[tableOf[mute]](),
		"distant.X is a float32, which cannot hold":     startWith[tableOf[distant]](),
		"keen.Aim is a float32, which cannot hold":      startWith[tableOf[keen]](),
		"wordy can take":                                startWith[tableOf[wordy]](),
		"loose.Score would not be sent":                 startWith[loose](),
		"*blackbox.mute needs a method UnmarshalBinary": startWith[struct{ Map riposte.Level[mute] }](),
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

func TestMistakeGoesToTheLogByDefault(t *testing.T) {
	var logged strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	g := newGame()
	g.Step = func(s *sim) { s.World.Door.Edit().DartsFlyOn = 1001 }
	a, err := riposte.NewAuthority(g, riposte.AuthorityConfig{})
	if err != nil {
		t.Fatal(err)
	}
	for a.Tick() < 10 {
		a.Update(a.NextTick().Add(time.Nanosecond), func(transport.Packet) {})
	}
	if got := logged.String(); strings.Count(got, "\n") != 1 || !strings.Contains(got, "door.DartsFlyOn went out") {
		t.Errorf("the log has %q", got)
	}
}

func TestRulesThatCannotBeToldFromOthersAreReported(t *testing.T) {
	holding := func(name string) []fs.FS { return []fs.FS{fstest.MapFS{name: {}}} }
	for name, c := range map[string]struct {
		game    game
		reports int
	}{
		"neither":         {game{Predict: predict}, 2},
		"only Advance":    {game{Advance: func(*prediction) {}}, 2},
		"only a guess":    {game{Configure: func(w *world) { w.Darts.Extrapolate(func(*dart, float64) {}) }}, 2},
		"no Go file":      {game{Predict: predict, Source: holding("map.json")}, 2},
		"only a test":     {game{Predict: predict, Source: holding("rules_test.go")}, 2},
		"a Source":        {game{Predict: predict, Source: holding("rules.go")}, 0},
		"a Version":       {game{Predict: predict, Version: "1"}, 0},
		"no client rules": {game{Step: step}, 0},
	} {
		c.game.Name = "test"
		reports := 0
		report := func(err error) {
			if errors.Is(err, riposte.ErrUnversioned) {
				reports++
			}
		}
		_, hosting := riposte.NewAuthority(&c.game, riposte.AuthorityConfig{Report: report})
		_, joining := riposte.NewClient(&c.game, riposte.ClientConfig{Report: report})
		if err := errors.Join(hosting, joining); err != nil || reports != c.reports {
			t.Errorf("%s: %d reports and the error %v, want %d reports", name, reports, err, c.reports)
		}
		ripostetest.NewMatch(t, &c.game).Step() // and a test of the game still passes
	}
}
