package ripostetest_test

import (
	"bytes"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// Rink is the game of testdata/rink.replay, and has every sort of field. Neither its schema nor that file may change.

type skater struct {
	At     geom.Vec2
	Facing float64
	Spin   geom.Quat
	Grip   float32
	Laps   int
	Fast   bool
	Puck   riposte.ID
	Rival  riposte.PlayerID
	Shout  string
}

func (s *skater) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &s.At, -1e4, 1e4, 1.0/16).Lerp().Coarse(0.5)
	riposte.Angle(f, &s.Facing, 10).Lerp()
	riposte.Quat(f, &s.Spin, 11).Lerp()
	riposte.Exact(f, &s.Grip).OwnerOnly()
	riposte.Int(f, &s.Laps, 0, 1000).Teleports()
	riposte.Bool(f, &s.Fast)
	riposte.Ref(f, &s.Puck)
	riposte.Who(f, &s.Rival)
	riposte.String(f, &s.Shout, 12)
}

type rink struct {
	Motto   riposte.Level[motto]
	Clock   riposte.Value[number]
	Skaters riposte.PerPlayer[skater]
	Pucks   riposte.Table[spark]
	Horns   riposte.Events[number]
}

// In a rink, a skater's X is twice the ticks since their lap began, and a horn sounds the number of every tenth tick.
// The fifth ticks between have one for the first player alone.
func rinkGame() *riposte.Game[rink, controls] {
	return &riposte.Game[rink, controls]{
		Name: "rink", Version: "1", TickRate: 20, MaxPlayers: 2,
		Bot: func(v *riposte.View[rink]) controls { return controls{Walk: v.Tick%8 < 4} },
		Step: func(s *riposte.Sim[rink, controls]) {
			w, n := s.World, int(s.Tick)
			w.Clock.Edit().N = n
			for id, puck := range w.Pucks.All() {
				if puck.Ends == s.Tick {
					w.Pucks.Remove(id)
				}
			}
			for p := range s.Players() {
				me := w.Skaters.Edit(p.ID)
				me.At, me.Laps, me.Facing = geom.V2(float64(n%50*2), -0.25), n/50, float64(n)/4
				me.Spin, me.Grip = geom.Quat{Z: float64(n % 7), W: 3}, 1/float32(n)
				me.Fast, me.Rival, me.Shout = s.Input(p.ID).Walk, 3-p.ID, []string{"olé", "=1+1"}[n/30%2]
				if n%20 == 1 {
					me.Puck = w.Pucks.SpawnFor(p.ID, spark{s.Tick + 9})
				}
			}
			switch {
			case n%10 == 0:
				w.Horns.Emit(number{n})
			case n%5 == 0:
				w.Horns.EmitTo(1, number{n})
			case n == 21 || n == 121:
				must(0, w.Motto.Set([]byte([]string{"first half", "second half"}[n/100])))
			}
		},
	}
}

func rinkMatch() *riposte.Authority[rink, controls] {
	a := must(riposte.NewAuthority(rinkGame(), riposte.AuthorityConfig{Seed: 1}))
	must(a.AddBot("Ann"))
	must(a.AddBot("@Bo"))
	return a
}

func recordRink(ticks int) []byte {
	var file bytes.Buffer
	a := rinkMatch()
	recording := must(a.Record(&file))
	runTicks(a, ticks)
	must(0, recording.Close())
	return file.Bytes()
}
