package scene

import (
	"image/color"
	"maps"
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/particle"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/geom"
)

// How long a muzzle flashes, a blade leaves its trace, and the wounded are lit.
const flashTicks, slashTicks, hurtTicks = 3, 8, 7

// actor is what the scene remembers of a soldier from frame to frame.
type actor struct {
	uniform       *figure.Uniform
	state, before rules.Soldier // in this frame and the last
	gait          figure.Gait
	pose          figure.Pose
	posed         bool
	fired, hurt   float64   // moments of the scene's clock
	push          geom.Vec2 // of a kill that came before the state that it leaves
	corpse        *corpse   // of this life
	ghost         figure.Gait
}

// animateActors forgets those who have left the view, so one who returns shows nothing of what happened meanwhile.
func (s *Scene) animateActors(v *view) {
	maps.DeleteFunc(s.actors, func(id riposte.PlayerID, _ *actor) bool {
		_, present := v.World.Soldiers.Get(id)
		return !present
	})
	for id, soldier := range v.World.Soldiers.All() {
		a := s.actors[id]
		if a == nil || soldier.Life != a.state.Life {
			a = &actor{state: soldier, fired: math.Inf(-1), hurt: math.Inf(-1)}
			s.actors[id] = a
			if soldier.Alive() && float64(soldier.Shielded) > s.momentOf(v, id) {
				s.particles.Arrival(soldier.Chest())
				s.mixer.PlayAt(sound.Spawn, soldier.Pos)
			}
		}
		a.before, a.state = a.state, soldier
		switch {
		case soldier.Alive():
			a.uniform, a.corpse = s.wardrobe.Uniform(id, soldier.Team), nil
			s.animate(a)
		case !soldier.Away:
			s.fell(a)
		case a.before.Alive():
			s.particles.Arrival(soldier.Chest())
		}
	}
}

// drawActors draws the player last, so that nobody hides them.
func (s *Scene) drawActors(v *view) {
	for id := range v.World.Soldiers.All() {
		if id != v.Me {
			s.drawActor(s.actors[id], v.Remote)
		}
	}
	if me := s.actors[v.Me]; me != nil {
		s.drawActor(me, s.momentOf(v, v.Me))
	}
}

var (
	bubble = paint.Soft(func(p geom.Vec2) color.NRGBA {
		return paint.Fade(paint.RGB(0xb0f0ff), min(0.1+math.Pow(p.Len(), 6), (1-p.Len())*14))
	})
	blanched = figure.Silhouette(paint.White, 0.85)
)

func (s *Scene) drawActor(a *actor, now float64) {
	if !a.state.Alive() || !s.camera.sees(a.state.Pos) {
		return
	}
	s.pen.Art(a.uniform.Aura, s.camera.At(a.pose.Centre()).Scaled(17, 19), 0.3)
	if a.state.Carrying && a.state.Team != rules.NoTeam {
		s.drawFlag(a.state.Team.Other(), a.pose.Mast(s.camera.Matrix).Scaled(0.85, 0.85))
	}
	if a.state.Jetting {
		at, direction := a.pose.Nozzle()
		s.particles.DrawJet(s.pen, s.camera.Toward(at, at.Add(direction)).Scaled(1.3, 1.2))
	}
	a.pose.Draw(s.pen, s.camera.Matrix, a.uniform, 1)
	if age := s.clock - a.hurt; age < hurtTicks {
		body := a.pose.Disarmed()
		body.Draw(s.pen, s.camera.Matrix, blanched, 0.8*(1-age/hurtTicks))
	}
	s.drawAttack(a)
	if left := float64(a.state.Shielded) - now; left > 0 {
		s.pen.Art(bubble, s.camera.At(a.pose.Centre()).Scaled(16, 16), min(left/30, 0.75)+0.1*math.Sin(now/3))
	}
}

func (s *Scene) drawAttack(a *actor) {
	const bladeReach, beamLength = 22, 150
	muzzle, angle := a.pose.Barrel(figure.Guns[a.state.Weapon].Muzzle)
	switch age := s.clock - a.fired; {
	case a.state.Weapon == rules.Knife:
		sweep := s.camera.At(a.state.Shoulder()).Turned(a.state.Aim).Scaled(1, a.state.Facing())
		if age < slashTicks {
			particle.DrawSlash(s.pen, sweep.Turned(age/10-0.5), bladeReach, 1-age/slashTicks)
		}
	case age < flashTicks:
		size := 0.65 + 0.2*figure.Guns[a.state.Weapon].Kick
		s.particles.DrawMuzzleFlash(s.pen, s.camera.At(muzzle).Turned(angle).Scaled(size, size))
	case a.state.Weapon == rules.Sniper && a.state.Winding != 0:
		end, _ := s.arena.Sweep(arena.Point, muzzle, geom.Polar(angle, beamLength))
		particle.DrawLaser(s.pen, s.camera.Matrix, muzzle, end.Pos)
	}
}
