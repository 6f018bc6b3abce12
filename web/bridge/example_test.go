//go:build js && wasm

package bridge_test

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/web/bridge"
)

// Tally is the world of a game in which the server counts its ticks.
type Tally struct{ Ticks riposte.Value[Count] }

type Count struct{ N int }

func (c *Count) Describe(f *riposte.Fields) { riposte.Int(f, &c.N, 0, 1<<30) }

var tally = &riposte.Game[Tally, struct{}]{
	Name: "tally",
	Step: func(s *riposte.Sim[Tally, struct{}]) { s.World.Ticks.Edit().N++ },
}

// This is the whole of a client whose page is in TypeScript.
func Example() {
	bridge.Run(tally)
}
