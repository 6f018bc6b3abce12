package rules

import (
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/geom"
)

func TestProneCrawlsUnderWhatStopsACrouchAndStaysDownUntilThereIsRoom(t *testing.T) {
	b := stand(maptest.New(t, 0, geom.Vec2{}, plain, maptest.Box(arena.Solid, 30, -90, 90, -11)))
	b.hold(Input{Right: true, Crouch: true}, 100)
	if b.Pos.X > 30 {
		t.Fatalf("crouched through to %v", b.Pos)
	}
	b.hold(Input{Prone: true}, 1)
	b.hold(Input{Right: true}, 50)
	b.hold(Input{Prone: true}, 1)
	b.hold(Input{Roll: true}, 1)
	if b.Stance != Prone || b.Pos.X < 45 || b.Pos.X > 65 {
		t.Fatalf("under the roof at %v, in stance %d", b.Pos, b.Stance)
	}
	b.hold(Input{Right: true}, 100)
	b.hold(Input{Prone: true}, 1)
	if b.Stance != Standing {
		t.Errorf("in the open at %v, in stance %d", b.Pos, b.Stance)
	}
}

func TestRollIsAQuickDodgeButNoWayToTravel(t *testing.T) {
	distance := func(in Input, ticks int) float64 {
		b := stand(maptest.New(t, 0, geom.Vec2{}, plain))
		b.hold(in, ticks)
		return -b.Pos.X
	}
	run, roll := Input{Left: true}, Input{Left: true, Roll: true}
	if ran, rolled := distance(run, 15), distance(roll, 15); rolled < 2*ran {
		t.Errorf("in a quarter of a second, ran %g and rolled %g", ran, rolled)
	}
	if ran, rolled := distance(run, 600), distance(roll, 600); rolled > ran {
		t.Errorf("in ten seconds, ran %g and rolled %g", ran, rolled)
	}
}

func TestBackflipGoesUpAndBackOncePerJump(t *testing.T) {
	b, top := stand(maptest.New(t, 0, geom.Vec2{}, plain)), 0.0
	for b.hold(Input{Jump: true}, 35); !b.Grounded && top < 500; top = max(top, -b.Pos.Y) {
		b.hold(Input{Roll: true}, 1)
	}
	b.hold(Input{}, 1)
	if top < 100 || top > 130 || b.Pos.X > -30 || b.Stance != Standing || b.Flipped {
		t.Errorf("rose %g and landed as %+v", top, b.Soldier)
	}
}

func TestSideJumpIsLowerAndFasterThanAJump(t *testing.T) {
	m := maptest.New(t, 0, geom.Vec2{}, plain)
	up, side := stand(m), stand(m)
	up.hold(Input{Right: true}, 30)
	side.hold(Input{Right: true}, 30)
	up.hold(Input{Jump: true}, 1)
	side.hold(Input{Jump: true, Right: true}, 1)
	if side.Vel.Y <= up.Vel.Y || side.Vel.X <= RunSpeed {
		t.Errorf("a side jump leaves at %v, and a jump at %v", side.Vel, up.Vel)
	}
}

func TestCoastingGuessesWhereAMoveThatGoesOnEnds(t *testing.T) {
	hills := maptest.New(t, 190, geom.Vec2{}, maptest.Ground(arena.Solid, -900, 0, 60, 0, 160, -50, 260, 0, 900, 0),
		maptest.Box(arena.Solid, -210, -900, -200, 0))
	for name, in := range map[string]Input{
		"over a hill": {Right: true}, "into a wall": {Left: true}, "jetting up a wall": {Left: true, Jet: true},
	} {
		b := stand(hills)
		b.hold(in, 50)
		for range 12 {
			guess := b.Soldier
			guess.Pos, guess.Vel = roundTo(guess.Pos, 0.25), roundTo(guess.Vel, 0.25)
			guess.coast(hills, 12)
			b.hold(in, 12)
			if guess.Pos.Dist(b.Pos) > 6 {
				t.Errorf("%s: guessed %v for %v", name, guess.Pos, b.Pos)
			}
		}
	}
}
