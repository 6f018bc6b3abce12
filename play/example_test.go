package play_test

import (
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/play"
)

// Tally is the world of a game in which the server counts its ticks.
type Tally struct{ Ticks riposte.Value[Count] }

type Count struct{ N int }

func (c *Count) Describe(f *riposte.Fields) { riposte.Int(f, &c.N, 0, 1<<30) }

var tally = &riposte.Game[Tally, struct{}]{
	Name: "tally",
	Step: func(s *riposte.Sim[Tally, struct{}]) { s.World.Ticks.Edit().N++ },
}

// A listen server. Other players would come by a socket among the host's links.
func Example() {
	authority, err := riposte.NewAuthority(tally, riposte.AuthorityConfig{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := play.NewHost(authority, play.HostConfig{}).RunAndJoin(tally, riposte.ClientConfig{Name: "Ann"})
	if err != nil {
		log.Fatal(err)
	}

	var view *riposte.View[Tally]
	for err == nil && (view == nil || view.World.Ticks.Get().N < 10) {
		time.Sleep(time.Second / 60)
		view, err = client.Frame(struct{}{})
	}
	fmt.Println("ten ticks were seen:", err == nil, client.Close())
	// Output: ten ticks were seen: true <nil>
}
