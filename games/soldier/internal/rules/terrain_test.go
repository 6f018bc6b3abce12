package rules

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/geom"
)

func TestSomeWallsStopOnlyOneTeamOrOnlyCarriers(t *testing.T) {
	// Each string is for no team, red, blue, and a red carrier.
	for kind, want := range map[arena.Kind]struct{ soldiers, bullets string }{
		arena.Solid: {"xxxx", "xxxx"}, arena.Decor: {"....", "...."}, arena.FlagsOnly: {"....", "...."},
		arena.BulletsOnly: {"....", "xxxx"}, arena.SoldiersOnly: {"xxxx", "...."},
		arena.RedSoldiers: {".x.x", "...."}, arena.BlueSoldiers: {"..x.", "...."},
		arena.RedBullets: {"....", ".x.x"}, arena.BlueBullets: {"....", "..x."},
		arena.CarriersOnly: {"...x", "...."}, arena.NonCarriersOnly: {"xxx.", "...."},
	} {
		m := maptest.New(t, 0, geom.Vec2{}, plain, maptest.Box(kind, 50, -90, 60, 0))
		for i, team := range []Team{NoTeam, Red, Blue, Red} {
			b := stand(m)
			b.Team, b.Carrying = team, i == 3
			shot := Bullet{Origin: b.Shoulder(), Vel: geom.V2(20, 0)}
			shot.plot(m, team)
			b.hold(Input{Right: true}, 60)
			x := shot.At(shot.End()).X
			if (b.Pos.X < 50) != (want.soldiers[i] == 'x') || (x < 51) != (want.bullets[i] == 'x') {
				t.Errorf("kind %d, case %d: the soldier got to %g and the bullet to %g", kind, i, b.Pos.X, x)
			}
		}
	}
}

func TestGroundHurtsHealsOrKills(t *testing.T) {
	for _, c := range []struct {
		kind           arena.Kind
		carrying       bool
		health, blasts int
	}{
		{arena.Solid, true, 100, 0}, {arena.Hurts, false, 70, 0}, {arena.Lava, false, 10, 0}, {arena.Heals, false, 112, 0},
		{arena.Deadly, false, 0, 0}, {arena.Shredder, false, 0, 0}, {arena.Explodes, false, 0, 1},
		{arena.HurtsCarriers, false, 100, 0}, {arena.HurtsCarriers, true, 70, 0},
	} {
		terrain := maptest.New(t, 0, geom.Vec2{}, plain, maptest.Box(c.kind, 100, -50, 200, -40))
		m, blasts := play(t, terrain, usual, 1, "rtt=0ms"), 0
		m.Authority().OnTick(func() {
			for range m.World().Blasts.All() {
				blasts++
			}
		})
		s, until := m.World().Soldiers.Edit(m.ID(0)), m.Authority().Tick()+TickRate
		s.Pos, s.Grounded, s.Health, s.Carrying = geom.V2(150, -50.125), true, 100, c.carrying
		m.RunUntil(2*time.Second, func() bool { return m.Authority().Tick() >= until })
		if got := m.truth(0).Health; got != c.health || blasts != c.blasts {
			t.Errorf("%+v: after a second, %d health and %d blasts", c, got, blasts)
		}
	}
}

func TestPickupGoesToOneWhoNeedsItAndComesBack(t *testing.T) {
	terrain := maptest.With(t, maptest.New(t, 0, geom.Vec2{}, plain),
		arena.Spawn{Pos: geom.V2(100, -60), Kind: arena.Medikit},
		arena.Spawn{Pos: geom.V2(200, 3), Kind: arena.GrenadePack})
	m, taken := play(t, terrain, usual, 2, "rtt=100ms"), 0
	m.OnFrame(1, func(v *riposte.View[World]) {
		for range v.World.Collections.All() {
			taken++
		}
	})
	m.put(0, 100)
	m.put(1, 100)
	if taken != 0 {
		t.Fatal("a healthy soldier took the medikit")
	}
	for player := range 2 {
		s := m.World().Soldiers.Edit(m.ID(player))
		s.Health, s.Grenades = 10, 0
	}
	m.Run(time.Second)
	m.put(0, 200)
	if m.seen(0, 0).Health != MaxHealth || m.seen(0, 0).Grenades != MaxGrenades || m.truth(1).Health != 10 {
		t.Fatalf("the first has %+v, and the second %d health", m.seen(0, 0), m.truth(1).Health)
	}
	m.Run(restockTime * frame)
	if m.seen(1, 1).Health != MaxHealth || taken != 3 {
		t.Errorf("after the restock the second has %d health, and saw %d collections", m.seen(1, 1).Health, taken)
	}
}
