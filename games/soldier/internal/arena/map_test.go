package arena_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/geom"
)

var floor = maptest.Box(arena.Solid, -500, 0, 500, 200)

func TestSweepStopsJustShortOfWhatStopsTheShape(t *testing.T) {
	for _, c := range []struct {
		kind  arena.Kind
		shape arena.Shape
		wantX float64
	}{
		{arena.Solid, arena.Point, 100}, {arena.Solid, arena.Standing, 100 - arena.HalfWidth},
		{arena.BulletsOnly, arena.Point, 100}, {arena.BulletsOnly, arena.Standing, 400},
		{arena.SoldiersOnly, arena.Point, 400}, {arena.SoldiersOnly, arena.Crouching, 100 - arena.HalfWidth},
		{arena.Decor, arena.Point, 400}, {arena.Decor, arena.Standing, 400},
	} {
		m := maptest.New(t, 0, geom.Vec2{}, floor, maptest.Box(c.kind, 100, -200, 100.5, 0))
		got, _ := m.Sweep(c.shape, geom.V2(-400, -50), geom.V2(800, 0))
		if got.Pos.X > c.wantX || got.Pos.X < c.wantX-0.2 {
			t.Errorf("kind %d, shape %d: stopped at x = %g, want %g", c.kind, c.shape, got.Pos.X, c.wantX)
		}
	}
}

func TestSweepNeverSkipsTerrain(t *testing.T) {
	const seed = 1
	r := rand.New(rand.NewPCG(seed, 0))
	point := func(reach float64) geom.Vec2 { return geom.V2(r.Float64()-0.5, r.Float64()-0.5).Scale(2 * reach) }
	var litter []arena.Triangle
	for range 60 {
		p := point(500).Add(geom.V2(0, -700))
		litter = append(litter, arena.Triangle{Points: [3]geom.Vec2{p, p.Add(point(120)), p.Add(point(20))}})
	}
	m := maptest.New(t, 0, geom.Vec2{}, floor, litter)
	for i := range 3000 {
		shape, from := arena.Shape(i%3), point(600).Add(geom.V2(0, -700))
		if !m.Fits(shape, from) {
			continue
		}
		c, _ := m.Sweep(shape, from, point(500))
		for share := 0.0; share <= 1; share += 1.0 / 256 {
			if p := from.Lerp(c.Pos, share); !m.Fits(shape, p) {
				t.Fatalf("seed %d: shape %d went from %v to %v, through terrain at %v", seed, shape, from, c.Pos, p)
			}
		}
	}
}

func TestSpawnPointInTheGroundIsLiftedOut(t *testing.T) {
	start := maptest.New(t, 0, geom.V2(30, 9), floor).Starts[0].Pos
	if start.X != 30 || start.Y >= 0 || start.Y < -3 {
		t.Errorf("the start is at %v, want just above (30, 0)", start)
	}
}

func TestUnplayableLayoutsAreRefused(t *testing.T) {
	spawnAt := func(x, y float64) []arena.Spawn { return []arena.Spawn{{Pos: geom.V2(x, y)}} }
	for want, l := range map[string]arena.Layout{
		"no spawn points":   {Triangles: floor, Spawns: []arena.Spawn{{Kind: arena.Medikit}}},
		"buried":            {Triangles: floor, Spawns: spawnAt(0, 100)},
		"none below":        {Triangles: floor, Spawns: spawnAt(900, 0)},
		"no solid terrain":  {Triangles: maptest.Box(arena.Decor, 0, 0, 9, 9), Spawns: spawnAt(0, 0)},
		"within 8000":       {Triangles: maptest.Box(arena.Solid, 0, 0, math.NaN(), 9), Spawns: spawnAt(0, 0)},
		"unknown type 99":   {Triangles: maptest.Box(99, 0, 0, 9, 9), Spawns: spawnAt(0, 0)},
		"triangles overlap": {Triangles: slices.Repeat(floor, 600), Spawns: spawnAt(0, 0)},
		"jet fuel is -1":    {Triangles: floor, Spawns: spawnAt(0, 0), JetFuel: -1},
		"256 spawn points":  {Triangles: floor, Spawns: slices.Repeat(spawnAt(0, 0), 256)},
		"20002 triangles":   {Triangles: slices.Repeat(floor, 10001), Spawns: spawnAt(0, 0)},
	} {
		if _, err := arena.New(l); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	whole := maptest.New(f, 190, geom.Vec2{}, floor).Encode()
	for n := range len(whole) + 1 {
		f.Add(whole[:n])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m arena.Map
		if m.UnmarshalBinary(data) == nil && !bytes.Equal(m.Encode(), data) {
			t.Error("the map does not encode to the bytes that it was read from")
		}
	})
}
