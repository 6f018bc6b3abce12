package rules

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/geom"
)

func TestLoadoutChangesAtOnceUntilTheFirstShotAndThenAtTheNextLife(t *testing.T) {
	m := duel(t, usual, "rtt=150ms", -500)
	m.tap(0, Input{Choose: uint8(Rifle + 1)}, 0)
	if m.seen(0, 0).Weapon != Rifle {
		t.Fatalf("a fresh soldier who chose the rifle holds weapon %d", m.seen(0, 0).Weapon)
	}
	m.tap(0, Input{Fire: true}, 0)
	m.tap(0, Input{Choose: uint8(Sniper + 1)}, 0)
	m.tap(0, Input{Choose: uint8(Knife + 1)}, 0)
	m.tap(0, Input{Swap: true}, time.Second)
	if m.truth(0).Weapon != Sidearm || m.truth(0).Carried.Primary != Rifle {
		t.Fatalf("after a shot, the soldier holds %d of %+v", m.truth(0).Weapon, m.truth(0).Carried)
	}
	m.put(0, 2500)
	m.Run(4 * time.Second)
	if s := m.seen(0, 0); s.Weapon != Sniper || s.Carried != (Loadout{Sniper, true}) || s.Ammo[Sniper] != 10 {
		t.Errorf("the next life begins as %+v", s)
	}
}

func TestWindUpNeedsAHeldTriggerAndSwappingDoesNotShortenThePause(t *testing.T) {
	m, sniper := duel(t, usual, "rtt=0ms", -500), Weapons[Sniper]
	m.equip(0, Sniper)
	for range 20 {
		m.tap(0, Input{Fire: true}, frame)
	}
	m.Run(5 * frame)
	if m.truth(0).Fired != 0 {
		t.Fatal("taps fired the sniper rifle")
	}
	m.SetInput(0, Input{Fire: true})
	m.RunUntil(time.Second, func() bool { return m.truth(0).Fired != 0 })
	first := m.truth(0)
	m.tap(0, Input{Swap: true}, 0)
	m.tap(0, Input{Swap: true}, 0)
	m.SetInput(0, Input{Fire: true})
	m.RunUntil(5*time.Second, func() bool { return m.truth(0).Fired != first.Fired })
	if next := m.truth(0).Fired; first.Fired-first.Winding != sniper.WindUp || next-first.Fired != sniper.Interval {
		t.Errorf("wound up from tick %d, and fired at %d and %d", first.Winding, first.Fired, next)
	}
}

func TestRecoilPushesTheShooterWithoutACorrection(t *testing.T) {
	for _, id := range []WeaponID{Shotgun, Minigun} {
		m := play(t, maptest.New(t, 0, geom.Vec2{}, plain), usual, 1, "rtt=150ms")
		m.equip(0, id)
		m.SetInput(0, Input{Fire: true, Jump: true})
		m.Run(3 * time.Second)
		if m.truth(0).Pos.X > -50 || m.Client(0).Stats().Corrections != 0 {
			t.Errorf("%s: at %v after %d corrections", Weapons[id].Name, m.truth(0).Pos, m.Client(0).Stats().Corrections)
		}
	}
}

func TestKnifeReachesNoFurtherThanAnArm(t *testing.T) {
	m := duel(t, usual, "rtt=0ms", 35)
	m.equip(0, Knife)
	m.tap(0, Input{Fire: true}, time.Second)
	if len(m.hits) != 0 || m.truth(0).Fired == 0 {
		t.Errorf("stabbed at tick %d, with hits %v", m.truth(0).Fired, m.hits)
	}
}

func TestZonesFollowTheStance(t *testing.T) {
	const miss = Zone(9)
	for _, c := range []struct {
		stance      Stance
		aim, height float64
		want        Zone
	}{
		{Standing, 0, 20, Head}, {Standing, 0, 11, Chest}, {Standing, 0, 3, Legs}, {Standing, 0, 24, miss},
		{Crouching, 0, 20, miss}, {Crouching, 0, 16, Head},
		{Prone, 0, 11, miss}, {Prone, math.Pi, 4, Head}, {Prone, 0, 4, Legs},
	} {
		s := Soldier{Health: 1, Stance: c.stance, Aim: c.aim}
		b := Bullet{Origin: geom.V2(-20, -c.height), Vel: geom.V2(40, 0), Flight: 9}
		if hit, ok := b.Strikes(0, 1, s, s); ok != (c.want != miss) || ok && hit.Zone != c.want {
			t.Errorf("%+v: got %+v, %t", c, hit, ok)
		}
	}
}

func TestShotIsSweptAgainstTheTargetsMotion(t *testing.T) {
	at := func(y float64, life uint8) Soldier { return Soldier{Pos: geom.V2(0, y), Health: 1, Life: life} }
	// It passes the target's line early in the tick.
	b := Bullet{Origin: geom.V2(-10, -20), Vel: geom.V2(55, 0), Flight: 9}
	for _, c := range []struct {
		story         string
		before, after Soldier
		want          bool
	}{
		{"drops out of the way too late", at(0, 1), at(11, 1), true},
		{"rises into the line too late", at(11, 1), at(0, 1), false},
		{"respawned out of the way", at(0, 1), at(11, 2), false},
	} {
		if _, hit := b.Strikes(0, 1, c.before, c.after); hit != c.want {
			t.Errorf("a target who %s: hit is %t", c.story, hit)
		}
	}
}
