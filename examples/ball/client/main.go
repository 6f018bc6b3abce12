//go:build js && wasm

// Client is Ball's page: WASD runs, the space bar kicks, and P switches prediction off to show what it is for.
package main

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/examples/ball/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/web/page"
)

func main() {
	keys, match, pitch := page.NewControls(), page.Join(rules.Game), newPitch()
	drawing := riposte.Drawing{Extrapolate: true}
	axis := func(less, more string) (value float64) {
		if keys.Held(less) {
			value--
		}
		if keys.Held(more) {
			value++
		}
		return value
	}
	input := func() rules.Input {
		if keys.Pressed("KeyP") {
			drawing.NoPrediction, drawing.Extrapolate = drawing.Extrapolate, drawing.NoPrediction
		}
		match.SetDrawing(drawing)
		return rules.Input{Move: geom.V2(axis("KeyA", "KeyD"), axis("KeyW", "KeyS")), Kick: keys.Held("Space")}
	}
	match.Probe(probe)
	match.Run(input, func(v *riposte.View[rules.World]) { pitch.draw(v, !drawing.NoPrediction) })
}

// probe tells tests the way from the player to the ball, and whether that has left the centre circle.
func probe(v *riposte.View[rules.World]) map[string]any {
	me, _ := v.World.Players.Get(v.Me)
	for _, ball := range v.World.Balls.All() {
		to := ball.Pos.Sub(me.Pos)
		rolled := ball.Pos.Len() > rules.HalfGoal || ball.Kickoffs > 0
		return map[string]any{"toX": to.X, "toY": to.Y, "rolled": rolled, "players": v.World.Players.Len()}
	}
	return nil
}
