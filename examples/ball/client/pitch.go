//go:build js && wasm

package main

import (
	"fmt"
	"math"
	"slices"
	"syscall/js"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/examples/ball/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/web/page"
)

const (
	length, width = 2 * rules.HalfLength, 2 * rules.HalfWidth
	margin        = 72 // around the pitch, for the goals and the text
	netDepth      = 32
	rippleTicks   = 18
)

var teamColours = [2]string{"#5cc8ff", "#ff7a66"}

// A pitch draws the match.
type pitch struct {
	canvas, pen js.Value
	ripples     []ripple
}

// A ripple shows a thud.
type ripple struct {
	pos   geom.Vec2
	since float64
}

func newPitch() *pitch {
	canvas := page.Canvas()
	return &pitch{canvas: canvas, pen: canvas.Call("getContext", "2d")}
}

func (p *pitch) draw(v *riposte.View[rules.World], predicted bool) {
	w, h := p.canvas.Get("width").Float(), p.canvas.Get("height").Float()
	scale := min(w/(length+2*margin), h/(width+2*margin))
	p.pen.Call("reset")
	p.pen.Call("setTransform", scale, 0, 0, scale, w/2, h/2)
	p.pen.Set("textAlign", "center")
	p.drawGround(v.World.Score.Get())

	p.pen.Set("font", "12px system-ui, sans-serif")
	for id, player := range v.World.Players.All() {
		who, _ := v.Player(id)
		p.disc(player.Pos, rules.PlayerRadius, teamColours[rules.Team(id)])
		p.pen.Call("fillText", who.Name, player.Pos.X, player.Pos.Y-rules.PlayerRadius-8)
		if id == v.Me {
			p.ring(player.Pos, rules.PlayerRadius, "#fff")
		}
	}
	for id, ball := range v.World.Balls.All() {
		if latest, ok := v.World.Balls.Latest(id); ok {
			p.ring(latest.Pos, rules.BallRadius, "#ffd75e")
		}
		p.disc(ball.Pos, rules.BallRadius, "#fff")
	}
	p.drawThuds(v)

	state := "off"
	if predicted {
		state = "on"
	}
	p.pen.Set("fillStyle", "#8b96a8")
	p.pen.Call("fillText", "WASD runs, Space kicks, P switches prediction (now "+state+")", 0, rules.HalfWidth+26)
	p.pen.Call("fillText", "The yellow ring is the server's last word of the ball", 0, rules.HalfWidth+44)
}

func (p *pitch) drawGround(score rules.Score) {
	const chalk = "#ffffff30"
	p.pen.Set("fillStyle", "#17382b")
	p.pen.Call("fillRect", -rules.HalfLength, -rules.HalfWidth, length, width)
	p.pen.Set("fillStyle", chalk)
	p.pen.Call("fillRect", -1, -rules.HalfWidth, 2, width)
	p.ring(geom.Vec2{}, rules.HalfGoal, chalk)
	p.pen.Set("font", "bold 36px system-ui, sans-serif")
	for team, side := range [...]float64{-1, 1} {
		p.pen.Set("fillStyle", teamColours[team]+"50")
		p.pen.Call("fillRect", side*rules.HalfLength, -rules.HalfGoal, side*netDepth, 2*rules.HalfGoal)
		p.pen.Set("fillStyle", teamColours[team])
		p.pen.Call("fillText", fmt.Sprint(score.Goals[team]), side*48, -rules.HalfWidth-20)
	}
}

func (p *pitch) drawThuds(v *riposte.View[rules.World]) {
	p.ripples = slices.DeleteFunc(p.ripples, func(r ripple) bool { return math.Abs(v.Now-r.since) > rippleTicks })
	for _, thud := range v.World.Thuds.All() {
		p.ripples = append(p.ripples, ripple{thud.Pos, v.Now})
	}
	for _, r := range p.ripples {
		age := max(v.Now-r.since, 0) / rippleTicks
		p.ring(r.pos, rules.BallRadius*(1+2*age), fmt.Sprintf("rgb(255 255 255 / %.2f)", 1-age))
	}
}

func (p *pitch) disc(at geom.Vec2, radius float64, colour string) {
	p.circle(at, radius)
	p.pen.Set("fillStyle", colour)
	p.pen.Call("fill")
}

func (p *pitch) ring(at geom.Vec2, radius float64, colour string) {
	p.circle(at, radius)
	p.pen.Set("strokeStyle", colour)
	p.pen.Set("lineWidth", 2)
	p.pen.Call("stroke")
}

func (p *pitch) circle(at geom.Vec2, radius float64) {
	p.pen.Call("beginPath")
	p.pen.Call("arc", at.X, at.Y, radius, 0, 2*math.Pi)
}
