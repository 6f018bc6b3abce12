// Package rules is the game. The server and every player's browser run this same code.
package rules

import (
	"embed"
	"io/fs"
	"math/rand/v2"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// A client that was built from other source is refused.
//
//go:embed *.go
var source embed.FS

// Game ties the rules together.
var Game = &riposte.Game[World, Input]{
	Name: "starter", Source: []fs.FS{source}, MaxPlayers: 8,
	Join: join, Predict: predict, Step: step, Bot: bot,
}

func join(s *riposte.Sim[World, Input], id riposte.PlayerID) {
	s.World.Players.Edit(id).Pos = somewhere(s.Rand())
}

// predict is what a player does to themselves. Their browser runs it ahead of the server, so a key answers at once.
func predict(p *riposte.Prediction[World], in Input) {
	me := p.World.Players.Edit(p.Player)
	to := me.Pos.Add(in.Move.Unit().Scale(Speed))
	me.Pos = geom.V2(geom.Clamp(to.X, -Size, Size), geom.Clamp(to.Y, -Size, Size))
}

// step is the rest of a tick. Only the server runs it, so nobody can cheat it.
func step(s *riposte.Sim[World, Input]) {
	w := s.World
	for coinID, coin := range w.Coins.All() {
		for id, player := range w.Players.All() {
			if player.Pos.Dist(coin.Pos) < Radius*1.5 {
				w.Coins.Remove(coinID)
				score(w, id)
				break
			}
		}
	}
	if w.Coins.Len() < Coins {
		w.Coins.Spawn(Coin{Pos: somewhere(s.Rand())})
	}
}

func score(w *World, id riposte.PlayerID) {
	player := w.Players.Edit(id)
	player.Score++
	if player.Score < Goal {
		return
	}
	w.Wins.Emit(Win{Winner: id})
	for id := range w.Players.All() {
		w.Players.Edit(id).Score = 0
	}
}

func somewhere(chance *rand.Rand) geom.Vec2 {
	const room = Size - Radius
	return geom.V2(float64(chance.IntN(2*room)-room), float64(chance.IntN(2*room)-room))
}
