package web_test

import (
	"context"
	"log"
	"net/http"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/web"
)

// Tally is the world of a game in which the server counts its ticks.
type Tally struct{ Ticks riposte.Value[Count] }

type Count struct{ N int }

func (c *Count) Describe(f *riposte.Fields) { riposte.Int(f, &c.N, 0, 1<<30) }

var tally = &riposte.Game[Tally, struct{}]{
	Name: "tally",
	Step: func(s *riposte.Sim[Tally, struct{}]) { s.World.Ticks.Edit().N++ },
}

// A server of your own, without package app. Its pages join by WebSocket.
func Example() {
	ctx := context.Background()
	authority, err := riposte.NewAuthority(tally, riposte.AuthorityConfig{})
	if err != nil {
		log.Fatal(err)
	}
	page, err := web.Build(ctx, web.BuildConfig{
		Title: "Tally", ServerKey: authority.PublicKey(), Package: "example.com/tally/client", Rules: tally.Source,
	})
	if err != nil {
		log.Fatal(err)
	}
	site, err := web.NewServer(web.Config{Page: page})
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.ListenAndServe("127.0.0.1:7777", site)) }()
	log.Fatal(play.NewHost(authority, play.HostConfig{Links: []transport.Link{site}}).Run(ctx))
}
