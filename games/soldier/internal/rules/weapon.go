package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// WeaponID is an index in [Weapons]. Its number key is one higher.
type WeaponID uint8

// The weapons.
const (
	SMG WeaponID = iota
	Rifle
	Shotgun
	Hunter
	Launcher
	Pistols

	weaponCount = iota
)

func (id *WeaponID) describe(f *riposte.Fields) { riposte.Int(f, id, 0, weaponCount-1) }

// Weapon is a row of the weapon table.
type Weapon struct {
	Name             string
	Damage           float64 // for each unit of the bullet's speed
	Interval, Reload riposte.Tick
	Ammo             int
	Pellets          int     // bullets in a shot
	Speed            float64 // at the muzzle
	Spread           float64 // the most that is added to the velocity on each axis
	Recoil           float64 // the speed that a shot gives the shooter
	Blast            float64 // the radius of the explosion where the bullet ends, or 0
}

// Weapons is every weapon. A soldier carries them all, each with its own magazine.
var Weapons = [weaponCount]Weapon{
	SMG:   {Name: "Hornet", Damage: 1.01, Interval: 6, Reload: 105, Ammo: 30, Pellets: 1, Speed: 18.9, Spread: 0.4},
	Rifle: {Name: "Warden", Damage: 1.2, Interval: 11, Reload: 150, Ammo: 40, Pellets: 1, Speed: 24, Spread: 0.15},
	Shotgun: {Name: "Mule", Damage: 1.3, Interval: 32, Reload: 175, Ammo: 7, Pellets: 6, Speed: 14, Spread: 1,
		Recoil: 1},
	Hunter:   {Name: "Stag", Damage: 2.49, Interval: 39, Reload: 84, Ammo: 4, Pellets: 1, Speed: 33},
	Launcher: {Name: "Toad", Damage: 100, Interval: 60, Reload: 178, Ammo: 1, Pellets: 1, Speed: 10.7, Blast: 64},
	Pistols:  {Name: "Magpies", Damage: 1.81, Interval: 24, Reload: 87, Ammo: 7, Pellets: 2, Speed: 19, Spread: 0.3},
}

const (
	// drawTime passes between choosing a weapon and firing it.
	drawTime = 24
	// Inherited is the share of a soldier's velocity that their bullets and grenades get.
	Inherited = 0.5
)

func useWeapon(p *prediction, s *Soldier, in Input) {
	if chosen := WeaponID(in.Choose - 1); in.Choose != 0 && chosen != s.Weapon {
		s.Weapon, s.Reloaded, s.Ready = chosen, 0, max(s.Ready, p.Tick+drawTime)
	}
	weapon, ammo := &Weapons[s.Weapon], &s.Ammo[s.Weapon]
	if s.Reloaded != 0 {
		if p.Tick < s.Reloaded {
			return
		}
		s.Reloaded, *ammo = 0, weapon.Ammo
	}
	if in.Fire && *ammo > 0 && p.Tick >= s.Ready {
		*ammo--
		fire(p, s, weapon)
	}
	if *ammo == 0 || in.Reload && *ammo < weapon.Ammo {
		s.Reloaded = p.Tick + weapon.Reload
	}
}

func fire(p *prediction, s *Soldier, weapon *Weapon) {
	s.Fired, s.Ready, s.Shielded = p.Tick, p.Tick+weapon.Interval, min(s.Shielded, p.Tick)
	aim, spread := geom.Polar(s.Aim, 1), weapon.Spread
	if s.Crouched {
		spread *= 0.6
	}
	muzzle, random := aim.Scale(weapon.Speed).Add(s.Vel.Scale(Inherited)), p.Rand()
	for range weapon.Pellets {
		scatter := geom.V2(random.Float64()-0.5, random.Float64()-0.5).Scale(2 * spread)
		b := Bullet{Origin: s.Shoulder(), Vel: muzzle.Add(scatter), Born: p.Tick, Weapon: s.Weapon, Lag: p.Lag}
		b.plot(p.World.Map.Get())
		p.World.Bullets.Spawn(b)
	}
	s.push(aim.Scale(-weapon.Recoil))
}
