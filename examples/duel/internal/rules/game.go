package rules

import (
	"embed"
	"io/fs"
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

//go:embed rules.go
var source embed.FS

// Game is Duel.
var Game = &riposte.Game[World, Input]{
	Name: "duel", Source: []fs.FS{source}, MaxPlayers: 8,
	Join: spawn, Predict: predict, Step: step, Bot: bot,
}

// bot circles the nearest player, and shoots with an unsteady hand.
func bot(v *riposte.View[World]) Input {
	me, _ := v.World.Players.Get(v.Me)
	in, nearest := Input{}, math.Inf(1)
	for id, other := range v.World.Players.All() {
		if to := other.Pos.Sub(me.Pos); id != v.Me && to.Len() < nearest {
			nearest = to.Len()
			sway := geom.Sin(float64(v.Tick)/40 + float64(v.Me))
			in = Input{Move: geom.Polar(to.Angle()+geom.Mul(2, sway), 1), Aim: to.Angle() + sway/8, Fire: true}
		}
	}
	return in
}
