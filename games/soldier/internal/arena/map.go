// Package arena holds a Soldier Fight map: coloured triangles, spawn points, and the sweeps that bodies and bullets
// make through them. Units are map pixels and y points down. Results are bit-identical on every target.
package arena

import (
	"embed"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/riposte-net/riposte/geom"
)

// Source is this package's code. Collision is part of the rules, so it counts toward their version.
//
//go:embed *.go
var Source embed.FS

// The limits of a map.
const (
	MaxTriangles = 20000
	MaxSpawns    = 255
	MaxJetFuel   = 10000
	MaxName      = 64   // bytes
	MaxCoord     = 8000 // from the origin, on each axis
)

// Triangle is one piece of terrain. Its corners may wind either way.
type Triangle struct {
	Points [3]geom.Vec2
	Colors [3]color.NRGBA // one for each corner
	Kind   Kind
}

// SpawnKind says who or what appears at a spawn point. The numbers are Soldat's.
type SpawnKind uint8

// The kinds of spawn point. Higher numbers are items that the game does not have.
const (
	Anyone SpawnKind = iota
	Team1
	Team2
	Team3
	Team4
	Flag1
	Flag2
	GrenadePack
	Medikit
)

// Spawn is a place where a soldier or an item appears.
type Spawn struct {
	Pos  geom.Vec2
	Kind SpawnKind
}

// Layout is what a map's author decides.
type Layout struct {
	Name              string
	SkyTop, SkyBottom color.NRGBA
	JetFuel           int        // ticks of thrust, before the rules' bonus
	Triangles         []Triangle // in drawing order
	Spawns            []Spawn
}

// Map is a layout that has been checked and indexed. It is read-only, and safe for concurrent use.
type Map struct {
	Layout
	Min, Max geom.Vec2 // the box around all triangles and starts
	// Starts are the spawn points for soldiers, each moved to where a standing soldier fits, less any that are buried
	// or over nothing. There is at least one.
	Starts []Spawn
	// Items are the places of flags and pickups, each on the ground below its spawn point, less any that are buried,
	// over nothing or on ground that harms.
	Items []Spawn
	// Digest is equal for maps with equal layouts.
	Digest [32]byte

	solids []solid
	grid   grid
}

// New checks and indexes a layout. It rounds coordinates as they are rounded on the wire.
func New(l Layout) (*Map, error) {
	if err := l.check(); err != nil {
		return nil, err
	}
	m := new(Map)
	if err := m.UnmarshalBinary(l.Encode()); err != nil {
		return nil, err
	}
	return m, nil
}

func (l *Layout) check() error {
	switch {
	case len(l.Name) > MaxName:
		return fmt.Errorf("the name is %d bytes long: shorten it to %d", len(l.Name), MaxName)
	case len(l.Triangles) > MaxTriangles:
		return fmt.Errorf("%d triangles: simplify the terrain to at most %d", len(l.Triangles), MaxTriangles)
	case len(l.Spawns) > MaxSpawns:
		return fmt.Errorf("%d spawn points: keep at most %d", len(l.Spawns), MaxSpawns)
	case l.JetFuel < 0 || l.JetFuel > MaxJetFuel:
		return fmt.Errorf("jet fuel is %d: choose from 0 to %d", l.JetFuel, MaxJetFuel)
	}
	for i, t := range l.Triangles {
		if t.Kind > lastKind {
			return fmt.Errorf("triangle %d is of unknown type %d: types run from 0 to %d", i+1, t.Kind, lastKind)
		}
		for _, p := range t.Points {
			if !InRange(p) {
				return fmt.Errorf("terrain at (%g, %g): keep the map within %d of the origin", p.X, p.Y, MaxCoord)
			}
		}
	}
	for _, s := range l.Spawns {
		if !InRange(s.Pos) {
			return fmt.Errorf("spawn point at (%g, %g): keep it within %d of the origin", s.Pos.X, s.Pos.Y, MaxCoord)
		}
	}
	return nil
}

// InRange reports whether a map may hold the point p.
func InRange(p geom.Vec2) bool {
	return math.Abs(p.X) <= MaxCoord && math.Abs(p.Y) <= MaxCoord
}

// index derives everything else from the layout.
func (m *Map) index() error {
	m.Min, m.Max = geom.V2(MaxCoord, MaxCoord), geom.V2(-MaxCoord, -MaxCoord)
	for _, t := range m.Triangles {
		for _, p := range t.Points {
			m.Min, m.Max = lower(m.Min, p), upper(m.Max, p)
		}
		if s, ok := newSolid(t); ok {
			m.solids = append(m.solids, s)
		}
	}
	if !slices.ContainsFunc(m.solids, func(s solid) bool { return s.stops.has(Standing) }) {
		return errors.New("no solid terrain: add polygons or rectangles to stand on")
	}
	if err := m.grid.fill(m.solids, m.Min, m.Max); err != nil {
		return err
	}
	m.placeItems()
	return m.placeStarts()
}

func (m *Map) placeItems() {
	for _, s := range m.Spawns {
		if s.Kind < Flag1 || s.Kind > Medikit {
			continue
		}
		if pos, ok := m.roomNear(s.Pos); ok {
			if ground, ok := m.Below(Standing, pos); ok && !ground.Kind.Harms() {
				m.Items = append(m.Items, Spawn{ground.Pos, s.Kind})
			}
		}
	}
}

// Below finds where a shape that is dropped at p comes to rest.
func (m *Map) Below(shape Shape, p geom.Vec2) (Contact, bool) {
	return m.Sweep(shape, p, geom.V2(0, max(m.Max.Y+1-p.Y, 1)))
}

func (m *Map) placeStarts() error {
	unusable := 0
	for _, s := range m.Spawns {
		if s.Kind > Team4 {
			continue
		}
		pos, ok := m.roomNear(s.Pos)
		if !ok || m.Clear(Standing, pos, geom.V2(pos.X, m.Max.Y+1)) {
			unusable++
			continue
		}
		m.Starts = append(m.Starts, Spawn{pos, s.Kind})
		m.Min, m.Max = lower(m.Min, pos), upper(m.Max, pos)
	}
	switch {
	case len(m.Starts) > 0:
		return nil
	case unusable > 0:
		return errors.New("every spawn point is buried in terrain or has none below it: put them on the ground")
	}
	return errors.New(`no spawn points: add point objects of class "spawn"`)
}

// roomNear finds room for a standing soldier at or close to p, since authors put spawn points on or in the ground.
func (m *Map) roomNear(p geom.Vec2) (geom.Vec2, bool) {
	const step, reach = 2, 48
	for d := 0.0; d <= reach; d += step {
		for _, off := range [...]geom.Vec2{{Y: -d}, {X: -d}, {X: d}, {Y: d}, {X: -d, Y: -d}, {X: d, Y: -d}} {
			if at := p.Add(off); m.Fits(Standing, at) {
				return at, true
			}
		}
	}
	return p, false
}

func lower(a, b geom.Vec2) geom.Vec2 { return geom.V2(min(a.X, b.X), min(a.Y, b.Y)) }
func upper(a, b geom.Vec2) geom.Vec2 { return geom.V2(max(a.X, b.X), max(a.Y, b.Y)) }
