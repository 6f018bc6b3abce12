package scene

import (
	"image/color"
	"maps"
	"math"
	"slices"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const (
	flashTicks = 3
	// A corpse lies for corpseTicks, and fades out in the last fadeTicks of them.
	corpseTicks, fadeTicks = 5 * rules.TickRate, 40
)

// actor is what the scene remembers of a soldier from frame to frame.
type actor struct {
	uniform *figure.Uniform
	state   rules.Soldier
	gait    figure.Gait
	pose    figure.Pose
	posed   bool
	flash   float64 // ticks of muzzle flash left
	corpse  *corpse // of this life
}

type corpse struct {
	uniform *figure.Uniform
	ragdoll *figure.Ragdoll
	pose    figure.Pose
	left    float64 // ticks
}

// animateActors forgets those who have left the view, so one who returns shows nothing of what happened meanwhile.
func (s *Scene) animateActors(v *view) {
	maps.DeleteFunc(s.actors, func(id riposte.PlayerID, _ *actor) bool {
		_, present := v.World.Soldiers.Get(id)
		return !present
	})
	maps.DeleteFunc(s.uniforms, func(id riposte.PlayerID, _ *figure.Uniform) bool {
		_, seated := v.Player(id)
		return !seated
	})
	for id, soldier := range v.World.Soldiers.All() {
		a := s.actors[id]
		if a == nil {
			a = &actor{uniform: s.uniformOf(id), state: soldier}
			s.actors[id] = a
			if float64(soldier.Shielded) > momentOf(v, id) { // they died elsewhere, and have just respawned here
				s.particles.Arrival(soldier.Chest())
			}
		}
		if soldier.Life != a.state.Life {
			*a = actor{uniform: a.uniform, state: soldier}
			s.particles.Arrival(soldier.Chest())
		}
		if soldier.Alive() {
			s.animate(a, &soldier)
		} else {
			s.fell(a)
		}
		a.state = soldier
	}
}

func (s *Scene) uniformOf(id riposte.PlayerID) *figure.Uniform {
	if s.uniforms[id] == nil {
		s.uniforms[id] = figure.NewUniform(id)
	}
	return s.uniforms[id]
}

// animate poses a living soldier, and shows what they have done since the last frame.
func (s *Scene) animate(a *actor, now *rules.Soldier) {
	fired := now.Fired > a.state.Fired
	if a.flash -= s.ticks; fired {
		a.gait.Kick()
		a.flash = flashTicks
	}
	a.pose, a.posed = a.gait.Advance(now, s.arena, s.ticks), true
	if !s.camera.sees(now.Pos) {
		return
	}
	if fired {
		muzzle, _ := a.pose.Barrel(figure.Guns[now.Weapon].Muzzle)
		breech, _ := a.pose.Barrel(5)
		s.particles.Shot(muzzle, breech, now.Vel)
	}
	if now.Jetting {
		at, direction := a.pose.Nozzle()
		s.particles.Trail(at.Add(direction.Scale(9)), direction, s.ticks)
	}
	if now.Grounded && !a.state.Grounded && a.state.Vel.Y > 1.5 {
		s.particles.Landing(now.Pos)
	}
}

// fell returns an actor's corpse, which is made by whichever comes first: the kill, or the state that it leaves.
// It returns nil for one who was never seen alive.
func (s *Scene) fell(a *actor) *corpse {
	if a.corpse == nil && a.posed {
		a.corpse = &corpse{uniform: a.uniform, ragdoll: figure.NewRagdoll(a.pose, a.state.Vel), left: corpseTicks}
		s.corpses = append(s.corpses, a.corpse)
	}
	return a.corpse
}

func (s *Scene) animateCorpses() {
	for _, c := range s.corpses {
		c.pose, c.left = c.ragdoll.Advance(s.arena, s.ticks), c.left-s.ticks
	}
	s.corpses = slices.DeleteFunc(s.corpses, func(c *corpse) bool { return c.left <= 0 })
}

func (s *Scene) drawCorpses() {
	for _, c := range s.corpses {
		if s.camera.sees(c.pose.Centre()) {
			c.pose.Draw(s.pen, s.camera.Matrix, c.uniform, c.left/fadeTicks)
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
		s.drawActor(me, v.Now)
	}
}

var bubble = paint.Soft(func(p geom.Vec2) color.NRGBA {
	return paint.Fade(paint.RGB(0xb0f0ff), min(0.1+math.Pow(p.Len(), 6), (1-p.Len())*14))
})

func (s *Scene) drawActor(a *actor, now float64) {
	if !a.state.Alive() || !s.camera.sees(a.state.Pos) {
		return
	}
	if a.state.Jetting {
		at, direction := a.pose.Nozzle()
		s.particles.DrawJet(s.pen, s.camera.Toward(at, at.Add(direction)))
	}
	a.pose.Draw(s.pen, s.camera.Matrix, a.uniform, 1)
	if a.flash > 0 {
		muzzle, angle := a.pose.Barrel(figure.Guns[a.state.Weapon].Muzzle)
		s.particles.DrawMuzzleFlash(s.pen, s.camera.At(muzzle).Turned(angle))
	}
	if left := float64(a.state.Shielded) - now; left > 0 {
		s.pen.Art(bubble, s.camera.At(a.pose.Centre()).Scaled(16, 16), min(left/30, 0.75)+0.1*math.Sin(now/3))
	}
}
