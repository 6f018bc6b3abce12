// Package maptest makes maps for tests.
package maptest

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

// Depth is how far down the ground reaches.
const Depth = 400

// Ground returns the terrain under a skyline, given as x, y pairs from left to right.
func Ground(kind arena.Kind, skyline ...float64) (ground []arena.Triangle) {
	for i := 2; i < len(skyline); i += 2 {
		a, b := geom.V2(skyline[i-2], skyline[i-1]), geom.V2(skyline[i], skyline[i+1])
		ground = append(ground, quad(kind, a, b, geom.V2(b.X, Depth), geom.V2(a.X, Depth))...)
	}
	return ground
}

// Box returns a rectangle of terrain.
func Box(kind arena.Kind, left, top, right, bottom float64) []arena.Triangle {
	return quad(kind, geom.V2(left, top), geom.V2(right, top), geom.V2(right, bottom), geom.V2(left, bottom))
}

func quad(kind arena.Kind, a, b, c, d geom.Vec2) []arena.Triangle {
	return []arena.Triangle{{Points: [3]geom.Vec2{a, b, c}, Kind: kind}, {Points: [3]geom.Vec2{a, c, d}, Kind: kind}}
}

// New returns a map with one spawn point.
func New(t testing.TB, jetFuel int, spawn geom.Vec2, terrain ...[]arena.Triangle) *arena.Map {
	t.Helper()
	l := arena.Layout{Name: "test", JetFuel: jetFuel, Spawns: []arena.Spawn{{Pos: spawn}}}
	for _, triangles := range terrain {
		l.Triangles = append(l.Triangles, triangles...)
	}
	m, err := arena.New(l)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// With returns a map that has more spawn points.
func With(t testing.TB, m *arena.Map, spawns ...arena.Spawn) *arena.Map {
	t.Helper()
	l := m.Layout
	l.Spawns = slices.Concat(l.Spawns, spawns)
	m, err := arena.New(l)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// Files returns the paths of the .pms files in a folder, and fails if there are none.
func Files(t testing.TB, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.[pP][mM][sS]"))
	if len(paths) == 0 {
		t.Fatalf("no maps in %s: %v", dir, err)
	}
	return paths
}
