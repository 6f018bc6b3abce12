package rules

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/testing/realdata"
)

var plain = maptest.Ground(arena.Solid, -2000, 0, 2000, 0)

// body is a soldier alone on a map, rounded after each tick as in a match.
type body struct {
	Soldier
	terrain *arena.Map
}

func stand(m *arena.Map) *body {
	b := &body{terrain: m}
	b.spawn(m, 0, 0)
	b.hold(Input{}, 30)
	return b
}

func (b *body) hold(in Input, ticks int) {
	for range ticks {
		b.Move(b.terrain, in)
		b.Pos, b.Vel = roundTo(b.Pos, positionStep), roundTo(b.Vel, velocityStep)
	}
}

func TestRunningOverHillsAndSeamsNeverSlowsOrLeavesTheGround(t *testing.T) {
	for seed := range uint64(50) {
		r := rand.New(rand.NewPCG(seed, 0))
		skyline := []float64{-100, 0, 100, 0}
		for x, y := 100.0, 0.0; x < 1500; {
			run := 3 + 40*r.Float64()
			x, y = x+run, min(y+run*float64(r.IntN(3)-1)*1.5*r.Float64(), 300)
			skyline = append(skyline, x, y)
		}
		b := stand(maptest.New(t, 0, geom.Vec2{}, maptest.Ground(arena.Solid, skyline...)))
		for b.hold(Input{Right: true}, 20); b.Pos.X < 1400; {
			before := b.Pos
			b.hold(Input{Right: true}, 1)
			if !b.Grounded || b.Pos.X-before.X < 1.2 {
				t.Fatalf("seed %d: went from %v to %v, grounded: %t", seed, before, b.Pos, b.Grounded)
			}
		}
	}
}

func TestStandingOnASlopeDoesNotCreep(t *testing.T) {
	b := stand(maptest.New(t, 0, geom.V2(0, -8), maptest.Ground(arena.Solid, -100, -130, 100, 130)))
	before := b.Soldier
	b.hold(Input{}, 600)
	if b.Soldier != before || !b.Grounded {
		t.Errorf("went from %+v to %+v", before, b.Soldier)
	}
}

func TestKerbIsRunOverButAWallStops(t *testing.T) {
	b := stand(maptest.New(t, 0, geom.Vec2{}, plain,
		maptest.Box(arena.Solid, 50, -8, 100, 0), maptest.Box(arena.Solid, 200, -30, 250, 0)))
	b.hold(Input{Right: true}, 200)
	if math.Abs(b.Pos.X-(200-arena.HalfWidth)) > 0.2 || !b.Grounded {
		t.Errorf("ended at %v, want on the ground against the wall at 200", b.Pos)
	}
}

func TestCrouchingPassesUnderALowRoofAndLastsUntilThereIsRoom(t *testing.T) {
	b := stand(maptest.New(t, 0, geom.Vec2{}, plain, maptest.Box(arena.Solid, 50, -90, 150, -16)))
	b.hold(Input{Right: true}, 100)
	if b.Pos.X > 50 {
		t.Fatalf("walked upright to %v", b.Pos)
	}
	b.hold(Input{Right: true, Crouch: true}, 40)
	b.hold(Input{}, 10)
	if b.Pos.X < 70 || b.Stance != Crouching {
		t.Fatalf("under the roof at %v, stance %d", b.Pos, b.Stance)
	}
	b.hold(Input{Right: true}, 100)
	if b.Stance != Standing {
		t.Errorf("still crouched at %v", b.Pos)
	}
}

func TestJumpAndJetsReachTheirHeights(t *testing.T) {
	for _, c := range []struct {
		fuel     int
		min, max float64
	}{{0, 65, 80}, {190, 900, 1100}} {
		b, top := stand(maptest.New(t, c.fuel, geom.Vec2{}, plain)), 0.0
		for range 400 {
			b.hold(Input{Jump: true, Jet: true}, 1)
			top = max(top, -b.Pos.Y)
		}
		if top < c.min || top > c.max || b.Fuel != 0 {
			t.Errorf("fuel %d: rose %g with %g left, want %g to %g", c.fuel, top, b.Fuel, c.min, c.max)
		}
		b.hold(Input{}, 600)
		if !b.Grounded || b.Fuel != FuelCapacity(b.terrain) {
			t.Errorf("fuel %d: after a rest, at %v with %g", c.fuel, b.Pos, b.Fuel)
		}
	}
}

func TestSoldierCanJumpOutOfASteepCrack(t *testing.T) {
	b := stand(maptest.New(t, 0, geom.V2(0, 20), maptest.Ground(arena.Solid, -200, 0, -15, 0, 0, 60, 15, 0, 200, 0)))
	b.hold(Input{}, 60)
	b.hold(Input{Jump: true}, 30)
	b.hold(Input{Right: true}, 60)
	if b.Pos.X < 30 {
		t.Errorf("still at %v", b.Pos)
	}
}

func TestIceSlidesAndBouncyThrowsBack(t *testing.T) {
	skid := func(kind arena.Kind) float64 {
		b := stand(maptest.New(t, 0, geom.Vec2{}, maptest.Ground(kind, -900, 0, 900, 0)))
		b.hold(Input{Right: true}, 100)
		from := b.Pos.X
		b.hold(Input{}, 200)
		return b.Pos.X - from
	}
	if solid, ice := skid(arena.Solid), skid(arena.Ice); solid > 25 || ice < 4*solid {
		t.Errorf("stopped in %g on solid ground and %g on ice", solid, ice)
	}
	if b := stand(maptest.New(t, 0, geom.Vec2{}, maptest.Ground(arena.Bouncy, -90, 0, 90, 0))); b.Pos.Y > -50 {
		t.Errorf("half a second after touching a bouncy floor, at %v", b.Pos)
	}
}

func TestTopSpeedDoesNotPassThroughAThinWall(t *testing.T) {
	m := maptest.New(t, 0, geom.Vec2{}, plain, maptest.Box(arena.Solid, 100, -900, 100.1, 0))
	for offset := range 44 {
		b := stand(m)
		b.Pos, b.Grounded = geom.V2(float64(offset)/4, -300), false
		for range 40 {
			b.Vel = geom.V2(maxSpeed, maxSpeed)
			b.hold(Input{}, 1)
		}
		if b.Pos.X > 100 || b.Pos.Y > 0 {
			t.Fatalf("ended at %v", b.Pos)
		}
	}
}

func TestMashingKeysNeverEndsInsideSoldatTerrain(t *testing.T) {
	for seed, path := range maptest.Files(t, realdata.Dir(t, "soldat-maps")) {
		f, err := mapfile.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		r, b := rand.New(rand.NewPCG(uint64(seed), 0)), &body{terrain: f.Map}
		for i := range 1500 {
			if i%100 == 0 || outside(f.Map, b.Pos) {
				b.spawn(f.Map, r.IntN(len(f.Starts)), 0)
			}
			if r.IntN(8) == 0 {
				b.push(geom.Polar(7*r.Float64(), maxSpeed))
			}
			in := mash(r)
			for range 15 {
				b.hold(in, 1)
				if !f.Fits(b.shape(), b.Pos) {
					t.Fatalf("%s, seed %d: inside terrain at %v", filepath.Base(path), seed, b.Pos)
				}
				in.Prone, in.Roll = false, false
			}
		}
	}
}

func mash(r *rand.Rand) Input {
	oneIn := func(n int) bool { return r.IntN(n) == 0 }
	return Input{
		Left: oneIn(2), Right: oneIn(2), Jump: oneIn(4), Crouch: oneIn(5), Jet: oneIn(3), Fire: oneIn(2),
		Aim: 6*r.Float64() - 3, Throw: oneIn(8), Reload: oneIn(12), Swap: oneIn(12), Prone: oneIn(10), Roll: oneIn(8),
		Choose: uint8(max(0, r.IntN(30)-29+len(Weapons))),
	}
}
