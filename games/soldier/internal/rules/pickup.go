package rules

import (
	"slices"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

const (
	// restockTime passes before a pickup is back.
	restockTime = 20 * TickRate
	// maxPickups of each kind are placed. Soldat's maps mark far more places than they ever fill at once.
	maxPickups = 8
)

// Pickup is a medikit, which restores all health, or a pack that restores all grenades.
type Pickup struct {
	Kind arena.SpawnKind // [arena.Medikit] or [arena.GrenadePack]
	Pos  geom.Vec2       // on the ground
	Back riposte.Tick    // when it is there again
}

// Describe lists the fields for Riposte.
func (p *Pickup) Describe(f *riposte.Fields) {
	riposte.Int(f, &p.Kind, arena.GrenadePack, arena.Medikit)
	riposte.Vec2(f, &p.Pos, -extent, extent, 1.0/4)
	riposte.Stamp(f, &p.Back)
}

// There reports whether the pickup can be taken at a tick.
func (p Pickup) There(now riposte.Tick) bool { return now >= p.Back }

// Helps reports whether a soldier has any use for the pickup.
func (p Pickup) Helps(s Soldier) bool {
	if p.Kind == arena.Medikit {
		return s.Health < MaxHealth
	}
	return s.Grenades < MaxGrenades
}

// Collection is the event of a pickup being taken.
type Collection struct {
	By   riposte.PlayerID
	Kind arena.SpawnKind
	Pos  geom.Vec2
}

// Describe lists the fields for Riposte.
func (c *Collection) Describe(f *riposte.Fields) {
	riposte.Who(f, &c.By)
	riposte.Int(f, &c.Kind, arena.GrenadePack, arena.Medikit)
	riposte.Vec2(f, &c.Pos, -extent, extent, 1)
}

func (w *World) placePickups() {
	for id := range w.Pickups.All() {
		w.Pickups.Remove(id)
	}
	for _, kind := range [...]arena.SpawnKind{arena.GrenadePack, arena.Medikit} {
		places := slices.DeleteFunc(slices.Clone(w.Map.Get().Items), func(s arena.Spawn) bool { return s.Kind != kind })
		n := min(len(places), maxPickups)
		for i := range n {
			w.Pickups.Spawn(Pickup{Kind: kind, Pos: places[i*len(places)/n].Pos})
		}
	}
}

// handOutPickups is the authority's job, since two may reach for one. It moves nobody, so it corrects no position.
func handOutPickups(s *sim) {
	w := s.World
	for id, pickup := range w.Pickups.All() {
		for player, soldier := range w.Soldiers.All() {
			if !pickup.There(s.Tick) || !pickup.Helps(soldier) || !soldier.reaches(w.Map.Get(), pickup.Pos) {
				continue
			}
			if taker := w.Soldiers.Edit(player); pickup.Kind == arena.Medikit {
				taker.Health = MaxHealth
			} else {
				taker.Grenades = MaxGrenades
			}
			w.Pickups.Edit(id).Back = s.Tick + restockTime
			w.Collections.Emit(Collection{player, pickup.Kind, pickup.Pos})
			break
		}
	}
}
