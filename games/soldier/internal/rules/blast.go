package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// At its centre a blast does this; both fall in a straight line to nothing at its radius.
const blastDamage, blastPush = 260, 5

// Blast is the event of an explosion.
type Blast struct {
	Pos   geom.Vec2
	Cause Cause
}

// Describe lists the fields for Riposte.
func (b *Blast) Describe(f *riposte.Fields) {
	// Fine enough that rounding cannot move a blast into the wall that it lies against.
	riposte.Vec2(f, &b.Pos, -2*extent, 2*extent, 1.0/32)
	b.Cause.describe(f)
}

// Radius is how far the blast reaches.
func (b Blast) Radius() float64 {
	if b.Cause >= ByGrenade {
		return grenadeRadius
	}
	return Weapons[b.Cause].Blast
}

// explode sets off the player's own explosive. It harms only them; spreadBlasts finds the event and harms the others.
func explode(p *prediction, b Blast) {
	p.World.Blasts.Emit(b)
	if self, _ := p.World.Soldiers.Get(p.Player); !p.World.Round.Get().Frozen(p.Tick) {
		b.harm(p.World, p.Tick, p.Player, p.Player, self)
	}
}

func spreadBlasts(s *sim) {
	for owner, b := range s.World.Blasts.All() {
		// The authority's own have been spread by detonate, and a mine in the terrain harms only its finder.
		if owner != 0 && b.Cause != ByTerrain {
			b.harmOthers(s, owner)
		}
	}
}

// detonate sets off an explosive that has touched an enemy, which its owner could not predict.
func detonate(s *sim, owner riposte.PlayerID, b Blast) {
	s.World.Blasts.Emit(b)
	b.harmOthers(s, owner)
	if self, ok := s.World.Soldiers.Get(owner); ok {
		b.harm(s.World, s.Tick, owner, owner, self)
	}
}

func (b Blast) harmOthers(s *sim, owner riposte.PlayerID) {
	team := s.World.teamOf(owner)
	for id, live := range s.World.Soldiers.All() {
		if id == owner || !team.Opposes(live.Team) {
			continue
		}
		if seen, ok := target(s, owner, s.Lag(owner), id, &live); ok {
			b.harm(s.World, s.Tick, owner, id, seen)
		}
	}
}

// harm hurts and pushes the victim, judged by where they were seen, unless terrain shelters them.
func (b Blast) harm(w *World, now riposte.Tick, owner, victim riposte.PlayerID, seen Soldier) {
	away := seen.Chest().Sub(b.Pos)
	force := 1 - away.Len()/b.Radius()
	if force <= 0 || !w.Map.Get().Clear(w.teamOf(owner).projectile(), b.Pos, seen.Shoulder()) {
		return
	}
	w.hurt(now, wound{
		by: owner, victim: victim, cause: b.Cause, at: seen.Chest(),
		damage: int(force*blastDamage) + 1, push: away.Unit().Scale(force * blastPush), shoves: true,
	})
}
