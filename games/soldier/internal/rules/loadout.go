package rules

import "github.com/riposte-net/riposte"

const (
	// drawTime passes between taking up a weapon and firing it.
	drawTime = 24
	// rearmTime is how long after a spawn a new choice of weapons still applies to that life.
	rearmTime = 5 * TickRate
)

// Loadout is the two weapons that a soldier carries.
type Loadout struct {
	Primary WeaponID
	Knife   bool // in place of the sidearm
}

func (l *Loadout) describe(f *riposte.Fields) {
	riposte.Int(f, &l.Primary, 0, Primaries-1).OwnerOnly()
	riposte.Bool(f, &l.Knife).OwnerOnly()
}

// Secondary is the weapon beside the primary.
func (l Loadout) Secondary() WeaponID {
	if l.Knife {
		return Knife
	}
	return Sidearm
}

// MayRearm reports whether a choice of weapon applies at once, as it does early in a life and before any attack.
// Otherwise it waits for the next life.
func (s Soldier) MayRearm(now riposte.Tick) bool { return s.Alive() && now < s.Rearm }

func choose(p *prediction, s *Soldier, in Input) {
	if in.Choose == 0 {
		return
	}
	if chosen := WeaponID(in.Choose - 1); chosen < Primaries {
		s.Wanted.Primary = chosen
	} else {
		s.Wanted.Knife = chosen == Knife
	}
	if s.MayRearm(p.Tick) && s.Wanted != s.Carried {
		s.arm()
	}
}

// arm hands out the wanted weapons, loaded.
func (s *Soldier) arm() {
	s.Carried, s.Weapon, s.Winding, s.Ammo = s.Wanted, s.Wanted.Primary, 0, [weaponCount]int{}
	for _, id := range [...]WeaponID{s.Carried.Primary, s.Carried.Secondary()} {
		s.Ammo[id] = Weapons[id].Ammo
	}
}

// swap abandons a reload. Each weapon keeps its own pause, so swapping twice is no way to fire faster.
func (s *Soldier) swap(now riposte.Tick) {
	if s.Weapon < Primaries {
		s.Weapon = s.Carried.Secondary()
	} else {
		s.Weapon = s.Carried.Primary
	}
	s.Ready, s.OtherReady = max(s.OtherReady, now+drawTime), s.Ready
	s.Reloaded, s.Winding = 0, 0
}
