package hud

import (
	"image/color"
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

var (
	crosshair = paint.Outlined(1, append(cross(bright, 5, 12), paint.Oval(bright, 0, 0, 1.2, 1.2))...)
	hitMark   = paint.Outlined(1, cross(red, 8, 17)...)
	chevron   = paint.Outlined(1, paint.Polygon(bright, -5, -3, 5, -3, 0, 3))
	noise     = paint.Outlined(1, paint.Polygon(red, -6, -8, 6, 0, -6, 8, -3, 0))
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

// drawTags puts an arrow over the player, and a name over everyone else, with their health once they are hurt.
func drawTags(s sheet, f *Frame) {
	const reach = 80
	for id, soldier := range f.World.Soldiers.All() {
		x, y := s.fromPixels(f.Camera.Apply(soldier.Pos.Sub(geom.V2(0, soldier.Height()+6))))
		switch {
		case !soldier.Alive() || x < -reach || x > s.w+reach || y < -reach || y > s.h+reach:
		case id == f.Me:
			s.pen.Art(chevron, s.at(x, y-4), 0.9)
		default:
			tag := name(f, id)
			s.text(tag.text, x, y-10, 12, tag.color, paint.Centre)
			if soldier.Health < rules.MaxHealth {
				s.box(x-14, y-2, 28, 5, glass)
				s.box(x-13, y-1, 26*float64(soldier.Health)/rules.MaxHealth, 3, figure.Color(id))
			}
		}
	}
}

// drawNoises points from the edge of the screen at those who are heard beyond it, more faintly the farther they are.
func drawNoises(s sheet, f *Frame) {
	const inset = 8
	me, _ := f.World.Soldiers.Get(f.Me)
	middle := geom.V2(s.w/2, s.h/2)
	for id, soldier := range f.World.Soldiers.All() {
		to := geom.V2(s.fromPixels(f.Camera.Apply(soldier.Chest()))).Sub(middle)
		offScreen := math.Abs(to.X) > middle.X || math.Abs(to.Y) > middle.Y
		nearness := 1 - soldier.Pos.Dist(me.Eye())/rules.Earshot
		if id == f.Me || !offScreen || nearness <= 0 || !soldier.Loud(riposte.Tick(f.Remote)) {
			continue
		}
		at := middle.Add(to.Scale(min((middle.X-inset)/math.Abs(to.X), (middle.Y-inset)/math.Abs(to.Y))))
		s.pen.Art(noise, s.at(at.X, at.Y).Turned(to.Angle()), min(0.25+nearness, 1))
	}
}

// drawCrosshair also shows a reload and the fuel, where the player is looking.
func (h *HUD) drawCrosshair(s sheet, f *Frame, me *rules.Soldier) {
	x, y := s.fromPixels(f.Pointer)
	s.pen.Art(crosshair, s.at(x, y), 1)
	s.pen.Art(hitMark, s.at(x, y).Turned(math.Pi/4), h.hit.strength(h.clock, 8))
	if !me.Alive() {
		return
	}
	if me.Reloaded != 0 {
		s.bar(x-15, y-21, 30, 3, reloadShare(f, me), gold, glass)
	}
	if fuel := fuelShare(f, me); fuel < 1 && !me.Grounded {
		s.bar(x-15, y+18, 30, 3, fuel, blue, glass)
	}
}

// drawHurt reddens the sides of the screen after a hit.
func (h *HUD) drawHurt(s sheet) {
	const half = 60
	opacity := 0.7 * h.hurt.strength(h.clock, 24)
	s.pen.Art(redEdge, s.at(half, s.h/2).Scaled(half, s.h/2), opacity)
	s.pen.Art(redEdge, s.at(s.w-half, s.h/2).Scaled(-half, s.h/2), opacity)
}
