package scene

import (
	"image/color"
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

func aura(c color.NRGBA) *paint.Art { return paint.Glow(paint.Mix(c, paint.White, 0.4), c) }

// beacon is a shaft of light that rises from y = 1.
func beacon(c color.NRGBA) *paint.Art {
	return paint.Soft(func(p geom.Vec2) color.NRGBA {
		return paint.Fade(paint.Mix(c, paint.White, 0.25), (p.Y+1)*(p.Y+1)/4*min(3*(1-math.Abs(p.X)), 1))
	})
}

var (
	red, blue          = figure.TeamColor(rules.Red), figure.TeamColor(rules.Blue)
	auras              = [...]*paint.Art{rules.Red: aura(red), rules.Blue: aura(blue)}
	beacons            = [...]*paint.Art{rules.Red: beacon(red), rules.Blue: beacon(blue)}
	healing, explosive = aura(paint.RGB(0x60ffa0)), aura(paint.RGB(0xffc040))
)

// drawFlags draws the bases, and the flags that nobody carries.
func (s *Scene) drawFlags(v *view) {
	for _, flag := range v.World.Flags.All() {
		if flag.Team == rules.NoTeam {
			continue
		}
		if s.camera.sees(flag.Home) {
			base := s.camera.At(flag.Home)
			s.pen.Art(beacons[flag.Team], base.At(geom.V2(0, -31)).Scaled(9, 30), 0.5+0.1*math.Sin(s.clock/15))
			s.pen.Art(figure.Plinth, base, 1)
		}
		// A falling flag moves only with each snapshot.
		at := &s.flags[flag.Team]
		*at = flag.Pos.Lerp(*at, math.Exp(-s.ticks/2))
		if at.Dist(flag.Pos) > figure.FlagHeight {
			*at = flag.Pos
		}
		if flag.Carrier != 0 || s.carried(flag.Team) || !s.camera.sees(*at) {
			continue
		}
		pole := s.camera.At(*at)
		if !flag.AtHome() {
			pole = pole.Turned(0.3)
		}
		s.drawFlag(flag.Team, pole)
	}
}

// carried reports whether a soldier is drawn with a team's flag. The player's own has it before the flag's row says so.
func (s *Scene) carried(team rules.Team) bool {
	for _, a := range s.actors {
		if a.state.Carrying && a.state.Team == team.Other() {
			return true
		}
	}
	return false
}

func (s *Scene) drawFlag(team rules.Team, pole paint.Matrix) {
	s.pen.Art(auras[team], pole.At(geom.V2(9, 8-figure.FlagHeight)).Scaled(26, 22), 0.4)
	s.pen.Art(figure.Flag(team, s.clock), pole, 1)
}

// drawPickups leaves a trace of one that has been taken, so that players learn where to come back to.
func (s *Scene) drawPickups(v *view) {
	const growTicks = 12
	for _, p := range v.World.Pickups.All() {
		if !s.camera.sees(p.Pos) {
			continue
		}
		art, glow := figure.GrenadePack, explosive
		if p.Kind == arena.Medikit {
			art, glow = figure.Medikit, healing
		}
		s.pen.Art(glow, s.camera.At(p.Pos).Scaled(10, 2), 0.7)
		if !p.There(riposte.Tick(max(v.Remote, 0))) {
			continue
		}
		bob := math.Sin(s.clock/18 + p.Pos.X)
		m := s.camera.At(p.Pos.Add(geom.V2(0, 1.3*bob-8.5)))
		opacity := min((v.Remote-float64(p.Back))/growTicks, 1)
		s.pen.Art(glow, m.Scaled(16, 16), opacity*(0.45-0.1*bob))
		s.pen.Art(art, m, opacity)
	}
}
