//go:build !js

package party_test

import (
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/party"
)

// Tally is the world of a game in which the server counts its ticks.
type Tally struct{ Ticks riposte.Value[Count] }

type Count struct{ N int }

func (c *Count) Describe(f *riposte.Fields) { riposte.Int(f, &c.N, 0, 1<<30) }

var tally = &riposte.Game[Tally, struct{}]{
	Name: "tally",
	Step: func(s *riposte.Sim[Tally, struct{}]) { s.World.Ticks.Edit().N++ },
}

// This needs a running "riposte lobby". Start it twice, and end the first: the second takes the match over.
func Example() {
	player, err := party.Join(tally, party.Config{
		Lobby: "http://127.0.0.1:7780", Quick: true, Listing: &lobby.Listing{Migrate: true},
		Serve: party.Referee[Tally, struct{}]{Game: tally}.Serve,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer player.Close()
	for range time.Tick(time.Second / 60) {
		view, err := player.Frame(struct{}{})
		if err != nil {
			fmt.Println(err)
			return
		}
		if view != nil {
			fmt.Print("\r", view.World.Ticks.Get().N, " hosting: ", player.Hosting())
		}
	}
}
