package rules

import (
	"math/rand/v2"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
)

const (
	respawnTime = 180
	shieldTime  = 90
	// The place of a respawn depends on where the others are, which a client only guesses. It is chosen this long
	// beforehand, so that the authority's choice has arrived by the time it is used.
	respawnNotice = 90
)

func awaitRespawn(p *prediction, s *Soldier) {
	switch {
	case p.Tick >= s.Respawn:
		s.spawn(p.World.Map.Get(), s.Start, p.Tick)
	case p.Tick == s.Respawn-respawnNotice:
		s.Start = safeStart(p.World, p.Player, p.Rand())
	}
}

// safeStart draws a few starts and returns the one farthest from any enemy: safe, yet hard to camp.
func safeStart(w *World, player riposte.PlayerID, random *rand.Rand) (best int) {
	starts, bestRoom := w.Map.Get().Starts, -1.0
	for range 3 {
		i, room := random.IntN(len(starts)), float64(4*extent)
		for id, enemy := range w.Soldiers.All() {
			if id != player && enemy.Alive() {
				room = min(room, enemy.Pos.Dist(starts[i].Pos))
			}
		}
		if room > bestRoom {
			best, bestRoom = i, room
		}
	}
	return best
}

// spawn begins a new life, with the same weapon in hand.
func (s *Soldier) spawn(m *arena.Map, start int, now riposte.Tick) {
	*s = Soldier{
		Pos: m.Starts[start%len(m.Starts)].Pos, Aim: s.Aim, Health: MaxHealth, Life: s.Life + 1, Weapon: s.Weapon,
		Shielded: now + shieldTime, Fuel: FuelCapacity(m), Grenades: MaxGrenades,
	}
	for i := range s.Ammo {
		s.Ammo[i] = Weapons[i].Ammo
	}
}
