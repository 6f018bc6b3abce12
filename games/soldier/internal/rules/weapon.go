package rules

import (
	"cmp"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// WeaponID is an index in [Weapons].
type WeaponID uint8

// The weapons: the primaries, and then the two that go beside one.
const (
	SMG WeaponID = iota
	Rifle
	Shotgun
	Hunter
	Launcher
	Pistols
	Sniper
	Minigun
	Sidearm
	Knife

	weaponCount = iota
)

// Primaries is the number of primary weapons.
const Primaries = Sidearm

func (id *WeaponID) describe(f *riposte.Fields) { riposte.Int(f, id, 0, weaponCount-1) }

// Weapon is a row of the weapon table.
type Weapon struct {
	Name, Kind       string
	Damage           float64 // for each unit of the bullet's speed
	Interval, Reload riposte.Tick
	WindUp           riposte.Tick // how long the trigger is held before the first shot
	Ammo             int          // 0 if it needs none
	Pellets          int          // bullets in a shot
	Speed            float64      // at the muzzle
	Spread           float64      // the most that is added to the velocity on each axis
	Recoil           float64      // the speed that a shot gives the shooter
	Blast            float64      // the radius of the explosion where the bullet ends, or 0
}

// Weapons is every weapon. A stab is a bullet with a very short flight, so it is judged like any shot.
var Weapons = [weaponCount]Weapon{
	SMG: {Name: "Hornet", Kind: "submachine gun",
		Damage: 1.01, Interval: 6, Reload: 105, Ammo: 30, Pellets: 1, Speed: 18.9, Spread: 0.4},
	Rifle: {Name: "Warden", Kind: "assault rifle",
		Damage: 1.2, Interval: 11, Reload: 150, Ammo: 40, Pellets: 1, Speed: 24, Spread: 0.15},
	Shotgun: {Name: "Mule", Kind: "shotgun",
		Damage: 1.3, Interval: 32, Reload: 175, Ammo: 7, Pellets: 6, Speed: 14, Spread: 1, Recoil: 1},
	Hunter: {Name: "Stag", Kind: "hunting rifle",
		Damage: 2.49, Interval: 39, Reload: 84, Ammo: 4, Pellets: 1, Speed: 33},
	Launcher: {Name: "Toad", Kind: "grenade launcher",
		Damage: 100, Interval: 60, Reload: 178, Ammo: 1, Pellets: 1, Speed: 10.7, Blast: 64},
	Pistols: {Name: "Magpies", Kind: "twin pistols",
		Damage: 1.81, Interval: 24, Reload: 87, Ammo: 7, Pellets: 2, Speed: 19, Spread: 0.3},
	Sniper: {Name: "Heron", Kind: "sniper rifle",
		Damage: 4.45, Interval: 225, Reload: 70, WindUp: 19, Ammo: 10, Pellets: 1, Speed: 55},
	Minigun: {Name: "Locust", Kind: "minigun",
		Damage: 0.468, Interval: 3, Reload: 480, WindUp: 25, Ammo: 100, Pellets: 1, Speed: 29, Spread: 0.9, Recoil: 0.1},
	Sidearm: {Name: "Wren", Kind: "sidearm",
		Damage: 1.49, Interval: 10, Reload: 60, Ammo: 14, Pellets: 1, Speed: 18},
	Knife: {Name: "Thorn", Kind: "knife", Damage: 30, Interval: 30, Pellets: 1, Speed: 7},
}

// Inherited is the share of a soldier's velocity that their bullets and grenades get.
const Inherited = 0.5

func useWeapon(p *prediction, s *Soldier, in Input) {
	if in.Swap {
		s.swap(p.Tick)
	}
	weapon, ammo := &Weapons[s.Weapon], &s.Ammo[s.Weapon]
	if s.Reloaded != 0 {
		if p.Tick < s.Reloaded {
			return
		}
		s.Reloaded, *ammo = 0, weapon.Ammo
	}
	loaded := *ammo > 0 || weapon.Ammo == 0
	if s.windUp(p.Tick, in.Fire && loaded) && p.Tick >= s.Ready {
		*ammo = max(*ammo-1, 0)
		fire(p, s, weapon)
	}
	if *ammo < weapon.Ammo && (*ammo == 0 || in.Reload) {
		s.Reloaded, s.Winding = p.Tick+weapon.Reload, 0
	}
}

// windUp reports whether the trigger has been held for long enough. Holding it counts only once the shot is near.
func (s *Soldier) windUp(now riposte.Tick, held bool) bool {
	needed := Weapons[s.Weapon].WindUp
	if !held || needed == 0 || now+needed < s.Ready {
		s.Winding = 0
		return held && needed == 0
	}
	s.Winding = cmp.Or(s.Winding, now)
	return now >= s.Winding+needed
}

func fire(p *prediction, s *Soldier, weapon *Weapon) {
	s.Fired, s.Ready = p.Tick, p.Tick+weapon.Interval
	s.attack(p.Tick)
	aim, spread := geom.Polar(s.Aim, 1), weapon.Spread*stances[s.Stance].spread
	muzzle, random := aim.Scale(weapon.Speed).Add(s.Vel.Scale(Inherited)), p.Rand()
	for range weapon.Pellets {
		scatter := geom.V2(random.Float64()-0.5, random.Float64()-0.5).Scale(2 * spread)
		b := Bullet{Origin: s.Shoulder(), Vel: muzzle.Add(scatter), Born: p.Tick, Weapon: s.Weapon, Lag: p.Lag}
		b.plot(p.World.Map.Get(), s.Team)
		p.World.Bullets.Spawn(b)
	}
	s.push(aim.Scale(-weapon.Recoil))
}

// attack ends the privileges of a fresh soldier.
func (s *Soldier) attack(now riposte.Tick) { s.Shielded, s.Rearm = min(s.Shielded, now), 0 }
