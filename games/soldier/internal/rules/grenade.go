package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

const (
	throwSpeed    = 5.5
	fuseTime      = 180
	throwInterval = 40
	// armingTime passes before a grenade goes off on touching an enemy, so that it is no weapon at arm's length.
	armingTime    = 12
	grenadeRadius = 85
	// A bounce keeps these shares of the speed into the surface and along it. Slower than restSpeed, it stops.
	bounciness, skid, restSpeed = 0.45, 0.8, 0.25
)

// Grenade is a thrown grenade.
type Grenade struct {
	Pos, Vel geom.Vec2
	Fuse     riposte.Tick // when it explodes
	Resting  bool
}

// Describe lists the fields for Riposte.
func (g *Grenade) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &g.Pos, -extent, extent, positionStep).Lerp().Coarse(1.0 / 2)
	riposte.Vec2(f, &g.Vel, -maxSpeed, maxSpeed, velocityStep).OwnerOnly()
	riposte.Stamp(f, &g.Fuse)
	riposte.Bool(f, &g.Resting).OwnerOnly()
}

func throwGrenade(p *prediction, s *Soldier, in Input) {
	if !in.Throw || s.Grenades == 0 || p.Tick < s.ThrowReady {
		return
	}
	s.Grenades--
	s.ThrowReady = p.Tick + throwInterval
	s.attack(p.Tick)
	vel := capSpeed(geom.Polar(s.Aim, throwSpeed).Add(s.Vel.Scale(Inherited)))
	p.World.Grenades.Spawn(Grenade{Pos: s.Shoulder(), Vel: vel, Fuse: p.Tick + fuseTime})
}

// flyGrenades moves the player's own grenades, and sets off those whose fuse has burnt down.
func flyGrenades(p *prediction) {
	w := p.World
	for id, g := range w.Grenades.Owned(p.Player) {
		switch {
		case w.Round.Get().Frozen(p.Tick) || outside(w.Map.Get(), g.Pos):
			w.Grenades.Remove(id)
		case p.Tick >= g.Fuse:
			w.Grenades.Remove(id)
			explode(p, Blast{Pos: g.Pos, Cause: ByGrenade})
		case !g.Resting:
			w.Grenades.Edit(id).fly(w.Map.Get(), w.teamOf(p.Player).projectile())
		}
	}
}

func (g *Grenade) fly(m *arena.Map, shape arena.Shape) {
	g.Vel.Y += Gravity
	c, hit := m.Sweep(shape, m.Ease(shape, g.Pos), g.Vel)
	g.Pos, g.Vel = c.Pos, g.Vel.Scale(Drag)
	if hit {
		into := c.Normal.Scale(g.Vel.Dot(c.Normal))
		g.Vel = g.Vel.Sub(into).Scale(skid).Sub(into.Scale(bounciness))
		g.Resting = Walkable(c) && g.Vel.Len() < restSpeed
	}
	g.Vel = capSpeed(g.Vel)
}

func (g Grenade) strikes(before, after Soldier) (Strike, bool) {
	return after.struck(g.Pos.Sub(g.Vel), g.Pos, after.movedSince(&before), geom.Vec2{})
}

// strikeWithGrenades sets off the armed grenades that touch an enemy, as the thrower sees them.
func strikeWithGrenades(s *sim) {
	w := s.World
	for id, g := range w.Grenades.All() {
		if g.Resting || s.Tick < g.Fuse-fuseTime+armingTime {
			continue
		}
		thrower := w.Grenades.Owner(id)
		if _, _, ok := firstStruck(s, thrower, s.Lag(thrower), g.Pos, g.strikes); ok {
			w.Grenades.Remove(id)
			detonate(s, thrower, Blast{Pos: g.Pos, Cause: ByGrenade})
		}
	}
}
