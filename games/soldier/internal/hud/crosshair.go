package hud

import (
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/widget"
	"github.com/riposte-net/riposte/geom"
)

var (
	crosshair = paint.Outlined(1, append(cross(widget.Bright, 5, 12), paint.Oval(widget.Bright, 0, 0, 1.2, 1.2))...)
	bodyMark  = paint.Outlined(1, cross(hitColor(false), 9, 18)...)
	headMark  = paint.Outlined(1, cross(hitColor(true), 9, 20)...)
	killMark  = paint.Outlined(1, cross(widget.Red, 8, 24)...)
	redEdge   = paint.Soft(func(p geom.Vec2) color.NRGBA {
		return paint.Fade(paint.RGB(0xe01828), (1-p.X)*(1-p.X)/4*(1-0.6*p.Y*p.Y))
	})
)

func cross(c color.NRGBA, inner, outer float64) []paint.Shape {
	length := outer - inner
	return []paint.Shape{
		paint.Box(c, inner, -1, length, 2), paint.Box(c, -outer, -1, length, 2),
		paint.Box(c, -1, inner, 2, length), paint.Box(c, -1, -outer, 2, length),
	}
}

func hitColor(head bool) color.NRGBA {
	if head {
		return widget.Gold
	}
	return widget.Bright
}

// DrawCrosshair also shows hits, the wait for the next shot and the fuel, where the player is looking.
func (h *HUD) DrawCrosshair(s *widget.Sheet, f *Frame, at geom.Vec2) {
	mark := bodyMark
	switch {
	case h.kill.strength(h.clock, 2*second) > 0.85:
		mark = killMark
	case h.head:
		mark = headMark
	}
	s.Art(crosshair, s.At(at.X, at.Y), 1)
	s.Art(mark, s.At(at.X, at.Y).Turned(math.Pi/4), h.hit.strength(h.clock, 8))

	me, _ := f.World.Soldiers.Get(f.Me)
	if share := readiness(f, &me); share < 1 {
		s.Bar(widget.R(at.X-15, at.Y-22, 30, 4), share, widget.Gold, widget.Glass)
	}
	if fuel := fuelShare(f, &me); fuel < 1 && !me.Grounded {
		s.Bar(widget.R(at.X-15, at.Y+18, 30, 4), fuel, widget.Blue, widget.Glass)
	}
}

// readiness is how much has passed of a reload, a wind-up or a long pause between shots.
func readiness(f *Frame, me *rules.Soldier) float64 {
	switch weapon := &rules.Weapons[me.Weapon]; {
	case me.Reloaded != 0:
		return reloadShare(f, me)
	case me.Winding != 0:
		return (f.Now - float64(me.Winding)) / float64(max(weapon.WindUp, 1))
	case weapon.Interval >= second:
		return 1 - (float64(me.Ready)-f.Now)/float64(weapon.Interval)
	}
	return 1
}

// drawHurt reddens the sides of the screen after a hit.
func (h *HUD) drawHurt(s *widget.Sheet) {
	const half = 60
	opacity := 0.7 * h.hurt.strength(h.clock, 24)
	s.Art(redEdge, s.At(half, s.H/2).Scaled(half, s.H/2), opacity)
	s.Art(redEdge, s.At(s.W-half, s.H/2).Scaled(-half, s.H/2), opacity)
}
