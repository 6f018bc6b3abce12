//go:build js && wasm

// Client is Duel's page: WASD moves, the mouse aims and fires.
package main

import (
	"fmt"
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/examples/duel/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/web/page"
)

const (
	span      = 2*rules.Size + 96 // the arena and a margin, which together fill the window's shorter side
	beamTicks = 6                 // how long a shot shows
)

var (
	canvas = page.Canvas()
	pen    = canvas.Call("getContext", "2d")
	keys   = page.NewControls()
	me     rules.Player // as last drawn
)

func main() {
	match := page.Join(rules.Game)
	match.Probe(probe)
	match.Run(input, draw)
}

// camera returns where the arena's centre is on the canvas, and the pixels in one of its units.
func camera() (centre geom.Vec2, scale float64) {
	size := geom.V2(canvas.Get("width").Float(), canvas.Get("height").Float())
	return size.Scale(0.5), max(min(size.X, size.Y), 1) / span
}

func input() rules.Input {
	centre, scale := camera()
	target := geom.V2(keys.Pointer()).Sub(centre).Scale(1 / scale)
	return rules.Input{
		Move: geom.V2(held("KeyD")-held("KeyA"), held("KeyS")-held("KeyW")),
		Aim:  target.Sub(me.Pos).Angle(),
		Fire: keys.Held("Mouse0"),
	}
}

func held(key string) float64 {
	if keys.Held(key) {
		return 1
	}
	return 0
}

func draw(v *riposte.View[rules.World]) {
	centre, scale := camera()
	pen.Call("reset")
	pen.Call("setTransform", scale, 0, 0, scale, centre.X, centre.Y)
	const edge = rules.Size + rules.Radius
	pen.Set("fillStyle", "#1d2430")
	pen.Call("fillRect", -edge, -edge, 2*edge, 2*edge)
	pen.Set("font", "12px system-ui, sans-serif")
	pen.Set("textAlign", "center")
	pen.Set("fillStyle", "#8b96a8")
	pen.Call("fillText", "WASD moves, the mouse aims and fires", 0, edge+20)
	for id, p := range v.World.Players.All() {
		colour, moment := "#ff7a66", v.Remote
		if id == v.Me {
			me, colour, moment = p, "#5cc8ff", v.Now
		}
		who, _ := v.Player(id)
		drawPlayer(p, who.Name, colour, moment)
	}
}

func drawPlayer(p rules.Player, name, colour string, moment float64) {
	pen.Set("fillStyle", colour)
	pen.Call("save")
	pen.Call("translate", p.Pos.X, p.Pos.Y)
	pen.Call("fillText", fmt.Sprintf("%s  %d", name, p.Kills), 0, -rules.Radius-10)
	for i := range int(p.HP) {
		pen.Call("fillRect", 8*i-4*rules.Health+1, rules.Radius+8, 6, 3)
	}
	pen.Call("rotate", p.Aim)
	pen.Call("beginPath")
	pen.Call("arc", 0, 0, rules.Radius, 0, 2*math.Pi)
	pen.Call("rect", 0, -2.5, rules.Radius+8, 5)
	pen.Call("fill")
	if p.Fired != 0 && moment < float64(p.Fired+beamTicks) {
		pen.Call("fillRect", 0, -1, rules.Reach, 2)
	}
	pen.Call("restore")
}

// probe tells tests where the players are drawn, by name.
func probe(v *riposte.View[rules.World]) map[string]any {
	centre, scale := camera()
	players := make(map[string]any)
	for id, p := range v.World.Players.All() {
		who, _ := v.Player(id)
		at := centre.Add(p.Pos.Scale(scale))
		players[who.Name] = map[string]any{"x": at.X, "y": at.Y, "kills": p.Kills, "deaths": p.Deaths}
	}
	return players
}
