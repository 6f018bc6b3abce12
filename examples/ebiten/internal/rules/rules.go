// Package rules is a hunt for coins in the dark.
package rules

import (
	"embed"
	"io/fs"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// Size is the side of the field and Sight the radius of a player's light, in pixels.
const (
	Size  = 480
	Sight = 90
)

const (
	coins, reach = 40, 12
	speed        = 2  // pixels a tick
	margin       = 30 // what a player covers in 250 ms
)

//go:embed *.go
var source embed.FS

// Game is shared by the host and the guests.
var Game = &riposte.Game[World, Input]{
	Name: "coins", Source: []fs.FS{source}, MaxPlayers: 4,
	Configure: configure, Join: join, Predict: predict, Step: step, Interest: survey,
}

// World is all that a match keeps.
type World struct {
	Players riposte.PerPlayer[Player]
	Coins   riposte.Table[Coin]
}

// Input is the keys that a player holds.
type Input struct{ Move geom.Vec2 }

// Describe lists the fields.
func (in *Input) Describe(f *riposte.Fields) { riposte.Vec2(f, &in.Move, -1, 1, 1) }

// Player is a hunter.
type Player struct {
	Pos   geom.Vec2
	Score int
}

// Describe lists the fields.
func (p *Player) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &p.Pos, 0, Size, 1.0/64).Lerp()
	riposte.Int(f, &p.Score, 0, 1<<30)
}

// Coin lies still until it is taken.
type Coin struct{ Pos geom.Vec2 }

// Describe lists the fields.
func (c *Coin) Describe(f *riposte.Fields) { riposte.Vec2(f, &c.Pos, 0, Size, 1) }

func configure(w *World) { w.Coins.Filter() }

func join(s *riposte.Sim[World, Input], id riposte.PlayerID) {
	s.World.Players.Edit(id).Pos = geom.V2(float64(150+60*id.Seat()), Size/2)
}

func predict(p *riposte.Prediction[World], in Input) {
	me := p.World.Players.Edit(p.Player)
	to := me.Pos.Add(in.Move.Unit().Scale(speed))
	me.Pos = geom.V2(geom.Clamp(to.X, 0, Size), geom.Clamp(to.Y, 0, Size))
}

func step(s *riposte.Sim[World, Input]) {
	for who, player := range s.World.Players.All() {
		for id, coin := range s.World.Coins.All() {
			if coin.Pos.Dist(player.Pos) < reach {
				s.World.Coins.Remove(id)
				s.World.Players.Edit(who).Score++
			}
		}
	}
	for range coins - s.World.Coins.Len() {
		s.World.Coins.Spawn(Coin{Pos: geom.V2(s.Rand().Float64(), s.Rand().Float64()).Scale(Size)})
	}
}

func survey(s *riposte.Survey[World]) {
	for viewer := range s.Viewers() {
		me, _ := s.World.Players.Get(viewer)
		for id, coin := range s.World.Coins.All() {
			if coin.Pos.Dist(me.Pos) < Sight+margin {
				s.World.Coins.Show(id, riposte.Relevance{})
			}
		}
	}
}
