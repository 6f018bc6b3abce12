package vr_test

import (
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/vr"
)

type Gym struct{ Poses vr.Poses }

func Example() {
	game := &riposte.Game[Gym, struct{}]{
		Name:      "gym",
		Configure: func(w *Gym) { w.Poses.Configure(vr.Config{}) },
		Join:      func(s *riposte.Sim[Gym, struct{}], id riposte.PlayerID) { s.World.Poses.Place(id, geom.Vec3{}, 0) },
		Step:      func(s *riposte.Sim[Gym, struct{}]) { s.World.Poses.Step(s) },
	}
	authority, err := riposte.NewAuthority(game, riposte.AuthorityConfig{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := riposte.NewClient(game, riposte.ClientConfig{Server: transport.Addr{Via: 1}})
	if err != nil {
		log.Fatal(err)
	}
	tracked := vr.Standing(geom.Vec3{}, 0)
	tracked.Hands[vr.Right].Pos.Z = -3 // a modified client's arm
	var me riposte.PlayerID
	for began, at := time.Now(), time.Duration(0); at < time.Second; at += time.Second / 90 {
		if view := client.Frame(began.Add(at), struct{}{}); view != nil {
			me = view.Me
			view.World.Poses.Track(me, at, tracked)
		}
		client.Flush(began.Add(at), authority.Receive)
		authority.Update(began.Add(at), client.Receive)
	}
	judged, ok := authority.World().Poses.Judged(me)
	fmt.Println("the hand is within reach:", ok && judged.Hands[vr.Right].Pos.Dist(judged.Head.Pos) < 1.5)
	// Output: the hand is within reach: true
}
