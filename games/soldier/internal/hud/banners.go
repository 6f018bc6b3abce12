package hud

import (
	"strconv"

	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

func (h *HUD) drawKill(s sheet, f *Frame) {
	if opacity := h.kill.strength(h.clock, 30); opacity > 0 {
		s.line([]phrase{{text: "You killed", color: bright}, name(f, h.victim)}, s.w/2, s.h-96, 22, paint.Centre, opacity)
	}
}

func (h *HUD) drawRespawn(s sheet, f *Frame, me *rules.Soldier) {
	x, y := s.w/2, s.h-150
	width := max(s.lineWidth(h.death, 24)+48, 260)
	s.box(x-width/2, y, width, 84, glass)
	s.box(x-width/2, y, width, 2, red)
	s.line(h.death, x, y+28, 24, paint.Centre, 1)
	s.text("Back in "+strconv.Itoa(max(secondsUntil(f, float64(me.Respawn)), 1)), x, y+61, 17, gold, paint.Centre)
}

// drawHelp shows the controls from the start until a little after the player first acts, and later on request.
func (h *HUD) drawHelp(s sheet, f *Frame) {
	if acted := f.Intent.Input != (rules.Input{Aim: f.Intent.Aim}); acted && h.helpEnds == 0 {
		h.helpEnds = h.clock + 6*second
	}
	opacity := pulse(h.helpEnds).strength(h.clock, 40)
	if h.helpEnds == 0 || f.Intent.Help {
		opacity = 1
	}
	if opacity == 0 {
		return
	}
	const width, row, x, y = panelWidth, 21, margin, margin + 34
	s.box(x, y, width, 68+row*float64(len(controls.Legend)), paint.Fade(glass, opacity))
	s.text("SOLDIER FIGHT", x+width/2, y+22, 22, paint.Fade(bright, opacity), paint.Centre)
	s.text(shorten(f.World.Map.Get().Name, 30), x+width/2, y+44, 12, paint.Fade(dim, opacity), paint.Centre)
	for i, l := range controls.Legend {
		s.text(l.Keys, x+154, y+70+row*float64(i), 13, paint.Fade(gold, opacity), paint.Right)
		s.text(l.Does, x+162, y+70+row*float64(i), 13, paint.Fade(bright, opacity), paint.Left)
	}
}
