//go:build js && wasm

// Client is Swarm's page: WASD, the arrows or a held mouse button steer.
package main

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/examples/swarm/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/web/page"
)

var (
	canvas = page.Canvas()
	pen    = canvas.Call("getContext", "2d")
	keys   = page.NewControls()
)

func main() {
	match := page.Join(rules.Game)
	sky, traffic := newScene(), new(meter)
	match.Probe(func(v *riposte.View[rules.World]) map[string]any {
		me, _ := v.World.Ships.Get(v.Me)
		return map[string]any{
			"x": me.Pos.X, "y": me.Pos.Y, "ships": v.World.Ships.Len(), "motes": v.World.Motes.Len(),
			"fading": len(sky.fading), "rate": traffic.latest(),
		}
	})
	match.Run(input, func(v *riposte.View[rules.World]) {
		traffic.sample(time.Now(), match.Stats())
		pen.Call("reset")
		sky.draw(v)
		drawPanel(v, traffic)
	})
}

func screen() geom.Vec2 { return geom.V2(canvas.Get("width").Float(), canvas.Get("height").Float()) }

func input() rules.Input {
	if keys.Held("Mouse0") {
		return rules.Input{Steer: geom.V2(keys.Pointer()).Sub(screen().Scale(0.5)).Unit()}
	}
	return rules.Input{Steer: geom.V2(
		held("KeyD", "ArrowRight")-held("KeyA", "ArrowLeft"),
		held("KeyS", "ArrowDown")-held("KeyW", "ArrowUp"),
	)}
}

func held(letter, arrow string) float64 {
	if keys.Held(letter) || keys.Held(arrow) {
		return 1
	}
	return 0
}
