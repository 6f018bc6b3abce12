// Package hud draws what lies over the battle: gauges, name tags, the kill feed, the scoreboard and the crosshair.
package hud

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const second = rules.TickRate

// Link describes the connection to the match.
type Link struct {
	Kind string // such as "WebRTC"
	Ping time.Duration
}

// Frame is what the HUD shows.
type Frame struct {
	*riposte.View[rules.World]
	Ticks   float64      // since the last frame
	Camera  paint.Matrix // from the map to the screen
	Pointer geom.Vec2    // on the screen
	Intent  controls.Intent
	Link    Link
}

// HUD remembers what outlasts a frame. Its zero value is ready for use.
type HUD struct {
	clock float64 // ticks on the screen, which the other times here are read against
	feed  []entry

	helpEnds   float64 // 0 until the player first acts
	hit, hurt  pulse
	kill       pulse
	victim     riposte.PlayerID
	death      []phrase // how the player last died
	lostHealth float64  // the health bar's slow shadow

	link     Link
	linkRead float64
}

// pulse is when something that fades will be gone.
type pulse float64

// strength is 1 until the last fade ticks of the pulse, and 0 after it.
func (p pulse) strength(clock, fade float64) float64 {
	return geom.Clamp((float64(p)-clock)/fade, 0, 1)
}

// Draw takes in a frame's events, and draws.
func (h *HUD) Draw(pen *paint.Pen, f Frame) {
	h.clock += f.Ticks
	h.observe(&f)

	s := newSheet(pen)
	drawTags(s, &f)
	drawNoises(s, &f)
	h.drawHurt(s)
	h.drawLink(s, f.Link)
	drawClock(s, &f)
	h.drawFeed(s)
	me, playing := f.World.Soldiers.Get(f.Me)
	if me.Alive() {
		h.drawVitals(s, &f, &me)
		drawWeapons(s, &f, &me)
	}

	switch round := f.World.Round.Get(); {
	case f.Intent.Scores || round.Decided && round.Frozen(f.Tick):
		drawScoreboard(s, &f)
	case playing && !me.Alive():
		h.drawRespawn(s, &f, &me)
	default:
		h.drawKill(s, &f)
		h.drawHelp(s, &f)
	}
	h.drawCrosshair(s, &f, &me)
}

func (h *HUD) observe(f *Frame) {
	for _, n := range f.Notices() {
		h.post(describeNotice(n), false)
	}
	for _, hit := range f.World.Hits.All() {
		switch f.Me {
		case hit.Shooter:
			h.hit = pulse(h.clock + 14)
		case hit.Victim:
			h.hurt = pulse(h.clock + 24)
		}
	}
	for _, kill := range f.World.Kills.All() {
		h.post(describeKill(f, kill), kill.Killer == f.Me || kill.Victim == f.Me)
		switch f.Me {
		case kill.Victim:
			h.death = describeDeath(f, kill)
		case kill.Killer:
			h.kill, h.victim = pulse(h.clock+2*second), kill.Victim
		}
	}
}
