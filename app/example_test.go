package app_test

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
)

// Tally is the world of a game in which the server counts its ticks.
type Tally struct{ Ticks riposte.Value[Count] }

type Count struct{ N int }

func (c *Count) Describe(f *riposte.Fields) { riposte.Int(f, &c.N, 0, 1<<30) }

var tally = &riposte.Game[Tally, struct{}]{
	Name: "tally",
	Step: func(s *riposte.Sim[Tally, struct{}]) { s.World.Ticks.Edit().N++ },
	Bot:  func(*riposte.View[Tally]) struct{} { return struct{}{} },
}

// A game's main function is one call, and its program then has the commands play, serve, sim and the rest.
func ExampleMain() {
	app.Main(app.Program[Tally, struct{}]{Game: tally, Client: "example.com/tally/client"})
}

func ExampleCommand() {
	var args struct {
		Length time.Duration `arg:""`
	}
	program := app.Program[Tally, struct{}]{Game: tally, Commands: []app.Command{{
		Name: "ticks", Help: "Count the ticks in a time.", Args: &args,
		Run: func(context.Context) (app.Figures, error) {
			return app.Figures{"ticks": args.Length.Seconds() * 60}, nil
		},
	}}}
	if err := app.Run(context.Background(), program, []string{"ticks", "2s"}, os.Stdout, os.Stderr); err != nil {
		log.Fatal(err)
	}
	// Output: ticks  120
}
