package riposte_test

import (
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/transport"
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
}

// An authority and a client are handed packets and the time. Packages play and ripostetest do this for a game.
func Example() {
	authority, err := riposte.NewAuthority(walk, riposte.AuthorityConfig{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := riposte.NewClient(walk, riposte.ClientConfig{Server: transport.Addr{Via: 1}, Name: "Ann"})
	if err != nil {
		log.Fatal(err)
	}
	for now := time.Now(); client.Err() == nil; now = now.Add(time.Second / 60) {
		client.Frame(now, Stick{Move: geom.V2(1, 0)})
		client.Flush(now, authority.Receive)
		authority.Update(now, client.Receive)
		for player := range authority.Players() {
			if walker, _ := authority.World().Walkers.Get(player.ID); walker.Pos.X >= 100 {
				fmt.Println(player.Name, "has reached", walker.Pos)
				return
			}
		}
	}
	// Output: Ann has reached {100 0}
}
