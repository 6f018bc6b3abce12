package maps

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/nav"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

func eachMap(t *testing.T, check func(*testing.T, *arena.Map)) {
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			f, err := Load(strings.ToUpper(name))
			if err != nil {
				t.Fatal(err)
			}
			check(t, f.Map)
		})
	}
}

func TestEveryMapIsFurnishedForEveryMode(t *testing.T) {
	eachMap(t, func(t *testing.T, m *arena.Map) {
		placed, n := slices.Concat(m.Starts, m.Items), map[arena.SpawnKind]int{}
		for _, s := range placed {
			n[s.Kind]++
		}
		if len(placed) != len(m.Spawns) {
			t.Errorf("only %d of %d spawn points are usable", len(placed), len(m.Spawns))
		}
		if len(m.Starts) < 16 || n[arena.Team1] < 4 || n[arena.Team1] != n[arena.Team2] ||
			n[arena.Flag1] != 1 || n[arena.Flag2] != 1 || n[arena.Medikit] < 2 || n[arena.GrenadePack] < 2 {
			t.Errorf("the spawn points by kind are %v", n)
		}
	})
}

func TestBothTeamsReachEverythingAndNeitherIsFavoured(t *testing.T) {
	eachMap(t, func(t *testing.T, m *arena.Map) {
		atlas := nav.NewAtlas(m)
		var toFlag [rules.Blue + 1]float64
		for team := rules.Red; team <= rules.Blue; team++ {
			g := atlas.For(&rules.Soldier{Team: team})
			for _, item := range m.Items {
				for _, start := range m.Starts {
					ticks := g.Time(g.Landing(start.Pos), g.Landing(item.Pos))
					if math.IsInf(ticks, 1) {
						t.Fatalf("%v has no way from %v to %v", team, start.Pos, item.Pos)
					}
					if start.Kind == arena.SpawnKind(team) && item.Kind == arena.Flag2-arena.SpawnKind(team-rules.Red) {
						toFlag[team] += ticks
					}
				}
			}
		}
		if ratio := toFlag[rules.Red] / toFlag[rules.Blue]; !(math.Abs(ratio-1) < 0.1) {
			t.Errorf("red's way to the enemy's flag takes %.2f times as long as blue's", ratio)
		}
	})
}

func TestUnknownNameListsTheBuiltInMaps(t *testing.T) {
	if _, err := Load("hifall"); err == nil || !strings.Contains(err.Error(), "highfall, frostgate, cinder") {
		t.Errorf("got %v", err)
	}
}
