package scene

import (
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/geom"
)

// An attack is how a weapon sounds and what its bullets look like.
type attack struct {
	report, windUp sound.Cue
	// tracer is how many ticks of a bullet's path its streak covers.
	tracer, width float64
}

var attacks = [len(rules.Weapons)]attack{
	rules.SMG:      {report: sound.SMG, tracer: 2, width: 1.1},
	rules.Rifle:    {report: sound.Rifle, tracer: 2.2, width: 1.3},
	rules.Shotgun:  {report: sound.Shotgun, tracer: 1.5, width: 1},
	rules.Hunter:   {report: sound.Hunter, tracer: 3, width: 1.5},
	rules.Launcher: {report: sound.Launcher},
	rules.Pistols:  {report: sound.Pistols, tracer: 2, width: 1.3},
	rules.Sniper:   {report: sound.Sniper, windUp: sound.Charge, tracer: 4, width: 2},
	rules.Minigun:  {report: sound.Minigun, windUp: sound.SpinUp, tracer: 1.5, width: 1},
	rules.Sidearm:  {report: sound.Sidearm, tracer: 1.8, width: 1.1},
	rules.Knife:    {report: sound.Knife},
}

// animate poses a living soldier, and shows what they have done since the last frame. None of that is sent as an
// event: it is all read from how their state has changed.
func (s *Scene) animate(a *actor) {
	fired, steps := a.state.Fired > a.before.Fired, a.gait.Steps()
	if fired {
		a.gait.Kick()
	}
	a.pose, a.posed = a.gait.Advance(&a.state, s.arena, s.ticks), true
	if fired {
		s.showShot(a)
	}
	s.showHandling(a)
	s.showMovement(a)
	if now := &a.state; a.gait.Steps() != steps && now.Grounded && now.Stance == rules.Standing {
		s.mixer.PlayAt(sound.LeftStep+sound.Cue(steps&1), now.Pos)
		if s.camera.sees(now.Pos) {
			s.particles.Step(now.Pos)
		}
	}
}

func (s *Scene) showShot(a *actor) {
	now := &a.state
	a.fired = s.clock
	s.mixer.PlayAt(attacks[now.Weapon].report, now.Pos)
	if now.Weapon != rules.Knife && s.camera.sees(now.Pos) {
		muzzle, _ := a.pose.Barrel(figure.Guns[now.Weapon].Muzzle)
		breech, _ := a.pose.Barrel(5)
		s.particles.Shot(muzzle, breech, now.Vel)
	}
}

func (s *Scene) showHandling(a *actor) {
	now, was := &a.state, &a.before
	switch {
	case now.Weapon != was.Weapon:
		a.gait.Raise()
		s.mixer.PlayAt(sound.Switch, now.Pos)
	case now.Reloaded != 0 && was.Reloaded == 0:
		s.mixer.PlayAt(sound.Unload, now.Pos)
	case now.Reloaded == 0 && was.Reloaded != 0:
		s.mixer.PlayAt(sound.Load, now.Pos)
	case now.Winding > now.Fired && s.ticks > 0:
		s.mixer.Hold(attacks[now.Weapon].windUp, a, now.Pos)
	}
}

func (s *Scene) showMovement(a *actor) {
	now, was, seen := &a.state, &a.before, s.camera.sees(a.state.Pos)
	if now.Jetting && s.ticks > 0 { // a paused replay is silent
		s.mixer.Hold(sound.Jet, a, now.Pos)
		if at, direction := a.pose.Nozzle(); seen {
			s.particles.Trail(at.Add(direction.Scale(9)), direction, s.ticks)
		}
	}
	if seen && now.Health > was.Health {
		s.particles.Healing(now.Chest(), min(1+(now.Health-was.Health)/10, 9))
	}
	switch {
	case now.Vel.Y < min(was.Vel.Y-2, -1) && s.groundUnder(now.Pos) == arena.Bouncy:
		s.mixer.PlayAt(sound.Spring, now.Pos)
	case now.Stance != was.Stance && now.Stance >= rules.Prone:
		s.mixer.PlayAt(sound.Tumble, now.Pos)
	case now.Grounded && !was.Grounded && was.Vel.Y > 1.5:
		a.gait.Land(was.Vel.Y)
		s.mixer.PlayAt(sound.Landing, now.Pos)
	case !now.Grounded && was.Grounded && now.Vel.Y < -0.5:
		s.mixer.PlayAt(sound.Jump, now.Pos)
	default:
		return
	}
	if seen && (now.Grounded || was.Grounded) {
		s.particles.Landing(now.Pos)
	}
}

func (s *Scene) groundUnder(feet geom.Vec2) arena.Kind {
	c, _ := s.arena.Sweep(arena.Standing, feet.Sub(geom.V2(0, 1)), geom.V2(0, 24))
	return c.Kind
}
