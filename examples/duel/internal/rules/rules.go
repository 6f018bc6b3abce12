// Package rules is all of Duel's rules: a predicted, interpolated, lag-compensated shooter.
package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// The game's measures.
const (
	Size   = 256 // from the arena's centre to its edge
	Radius = 14  // of a player
	Reach  = 800 // of a shot
	Speed  = 3.0 // a tick
	Reload = 24  // ticks
	Health = 3
)

// Input is what a player does in one tick.
type Input struct {
	Move geom.Vec2
	Aim  float64
	Fire bool
}

// Describe implements Riposte's description of a struct.
func (in *Input) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &in.Move, -1, 1, 1)
	riposte.Angle(f, &in.Aim, 12)
	riposte.Bool(f, &in.Fire)
}

// Player is a duellist.
type Player struct {
	Pos               geom.Vec2
	Aim               float64
	HP, Kills, Deaths uint8
	Fired             riposte.Tick
}

// Describe implements Riposte's description of a struct.
func (p *Player) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &p.Pos, -Size, Size, 1.0/64).Lerp()
	riposte.Angle(f, &p.Aim, 12).Lerp()
	riposte.Int(f, &p.HP, 0, Health)
	riposte.Int(f, &p.Kills, 0, 255)
	riposte.Int(f, &p.Deaths, 0, 255).Teleports()
	riposte.Stamp(f, &p.Fired)
}

// World is everything that the players share.
type World struct {
	Players riposte.PerPlayer[Player]
}

// predict runs on the authority, and ahead of it on the player's own client.
func predict(p *riposte.Prediction[World], in Input) {
	me := p.World.Players.Edit(p.Player)
	to := me.Pos.Add(in.Move.Unit().Scale(Speed))
	me.Pos, me.Aim = geom.V2(geom.Clamp(to.X, -Size, Size), geom.Clamp(to.Y, -Size, Size)), in.Aim
	if in.Fire && p.Tick >= me.Fired+Reload {
		me.Fired = p.Tick
	}
}

// step runs on the authority alone. It tests each shot against the targets as its shooter saw them.
func step(s *riposte.Sim[World, Input]) {
	players := &s.World.Players
	for shooter, gun := range players.All() {
		if gun.Fired != s.Tick {
			continue
		}
		end := gun.Pos.Add(geom.Polar(gun.Aim, Reach))
		for id, now := range players.All() {
			seen, ok := players.SeenBy(shooter, s.Lag(shooter), id)
			_, hit := geom.SegmentCircle(gun.Pos, end, seen.Pos, Radius)
			if !ok || !hit || id == shooter || seen.Deaths != now.Deaths {
				continue
			}
			players.Edit(id).HP--
			if now.HP == 1 {
				players.Edit(shooter).Kills++
				players.Edit(id).Deaths++
				spawn(s, id)
			}
		}
	}
}

func spawn(s *riposte.Sim[World, Input], id riposte.PlayerID) {
	me := s.World.Players.Edit(id)
	me.HP, me.Pos = Health, geom.Polar(float64(s.Rand().IntN(360)), Size*0.8)
}
