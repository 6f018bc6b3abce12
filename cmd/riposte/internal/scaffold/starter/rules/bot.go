package rules

import (
	"math"

	"github.com/riposte-net/riposte"
)

// bot runs for the nearest coin, and stops for breath so that people can win.
func bot(v *riposte.View[World]) (in Input) {
	if v.Tick%60 >= 40 {
		return in
	}
	me, _ := v.World.Players.Get(v.Me)
	nearest := math.Inf(1)
	for _, coin := range v.World.Coins.All() {
		if to := coin.Pos.Sub(me.Pos); to.Len() < nearest {
			nearest, in.Move = to.Len(), to.Unit()
		}
	}
	return in
}
