package nav

import (
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/testing/realdata"
)

// end follows the route from one place toward another, and returns where it stops.
func (g *Graph) end(from, to geom.Vec2) geom.Vec2 {
	at, goal := g.Landing(from), g.Landing(to)
	for link := g.Next(at, goal); link != None; link = g.Next(at, goal) {
		at, _ = g.Destination(link)
	}
	return g.Pos(at)
}

func TestRoutesExistOnlyWhereASoldierCanGo(t *testing.T) {
	floor := maptest.Box(arena.Solid, -100, 0, 900, 50)
	ledge := func(height float64) []arena.Triangle { return maptest.Box(arena.Solid, 700, -height, 900, 0) }
	lava := func(width float64) []arena.Triangle { return maptest.Box(arena.Lava, 100, -1, 100+width, 0) }
	roof := func(gap float64) []arena.Triangle { return maptest.Box(arena.Solid, 300, -900, 400, -gap) }
	for _, c := range []struct {
		name     string
		fuel     int
		obstacle []arena.Triangle
		goalY    float64
		want     bool
	}{
		{"low ledge, no jets", 0, ledge(45), -45, true},
		{"high ledge, no jets", 0, ledge(300), -300, false},
		{"high ledge, jets", 190, ledge(300), -300, true},
		{"lava pool, no jets", 0, lava(100), 0, true},
		{"lava lake, no jets", 0, lava(500), 0, false},
		{"lava lake, jets", 190, lava(500), 0, true},
		{"crawlway", 0, roof(17), 0, true},
		{"gap to wriggle through", 0, roof(12), 0, true},
		{"crack", 0, roof(8), 0, false},
	} {
		goal := geom.V2(800, c.goalY)
		end := newGraph(maptest.New(t, c.fuel, geom.Vec2{}, floor, c.obstacle), traveller{}).end(geom.Vec2{}, goal)
		if arrived := end.Dist(goal) < spacing; arrived != c.want || end.X < 50 {
			t.Errorf("%s: the route ends at %v; arrival wanted: %t", c.name, end, c.want)
		}
	}
}

func TestWallsCloseRoutesOnlyToThoseWhomTheyStop(t *testing.T) {
	red, blue := rules.Soldier{Team: rules.Red}, rules.Soldier{Team: rules.Blue}
	carrier := rules.Soldier{Team: rules.Red, Carrying: true}
	for kind, want := range map[arena.Kind][4]bool{
		arena.RedSoldiers:     {true, false, true, false},
		arena.BlueSoldiers:    {true, true, false, true},
		arena.CarriersOnly:    {true, true, true, false},
		arena.NonCarriersOnly: {false, false, false, true},
	} {
		floor, wall := maptest.Box(arena.Solid, -100, 0, 900, 50), maptest.Box(kind, 300, -900, 320, 0)
		atlas, goal := NewAtlas(maptest.New(t, 0, geom.Vec2{}, floor, wall)), geom.V2(800, 0)
		for i, s := range []rules.Soldier{{}, red, blue, carrier} {
			if arrived := atlas.For(&s).end(geom.Vec2{}, goal).Dist(goal) < spacing; arrived != want[i] {
				t.Errorf("wall of kind %d, team %v, carrying %t: arrived is %t", kind, s.Team, s.Carrying, arrived)
			}
		}
	}
}

func TestMostStartsOfSoldatMapsLeadToEachOther(t *testing.T) {
	paths, total := maptest.Files(t, realdata.Dir(t, "soldat-maps")), 0.0
	for _, path := range paths {
		f, err := mapfile.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		g, joined := newGraph(f.Map, traveller{}), 0.0
		for _, to := range f.Starts {
			for _, from := range f.Starts {
				if g.end(from.Pos, to.Pos) == g.Pos(g.Landing(to.Pos)) {
					joined += 1 / float64(len(f.Starts)*len(f.Starts))
				}
			}
		}
		total += joined
		if joined < 0.5 {
			t.Errorf("%s: %.2f of the pairs of starts have a route", filepath.Base(path), joined)
		}
	}
	mean := total / float64(len(paths))
	t.Logf("mean share of pairs with a route: %.3f", mean)
	if mean < 0.97 {
		t.Error("want at least 0.97")
	}
}
