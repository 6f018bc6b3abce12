package ripostetest_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/ripostetest"
)

type Walker struct{ Pos geom.Vec2 }

func (w *Walker) Describe(f *riposte.Fields) { riposte.Vec2(f, &w.Pos, -512, 512, 1.0/64).Lerp() }

type Stick struct{ Move geom.Vec2 }

func (s *Stick) Describe(f *riposte.Fields) { riposte.Vec2(f, &s.Move, -1, 1, 1) }

type Park struct{ Walkers riposte.PerPlayer[Walker] }

var walk = &riposte.Game[Park, Stick]{
	Name: "walk", Version: "1",
	Predict: func(p *riposte.Prediction[Park], in Stick) {
		me := p.World.Walkers.Edit(p.Player)
		me.Pos = me.Pos.Add(in.Move)
	},
	Bot: func(v *riposte.View[Park]) Stick { return Stick{Move: geom.Polar(float64(v.Tick)/30, 1)} },
}

func ExampleSimulate() {
	bad, err := netsim.Parse("rtt=150ms,jitter=20ms,loss=5%")
	if err != nil {
		log.Fatal(err)
	}
	figures, err := ripostetest.Simulate(context.Background(), walk,
		ripostetest.SimConfig[Park, Stick]{Players: 4, Duration: 10 * time.Second, Net: bad})
	fmt.Println(figures.Converged, figures.Disconnects, err)
	// Output: true 0 <nil>
}
