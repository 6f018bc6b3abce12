package bot

import (
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// field is level ground with a start at the origin, and other spawn points and terrain.
func field(t *testing.T, spawns []arena.Spawn, terrain ...[]arena.Triangle) *arena.Map {
	t.Helper()
	m, err := arena.New(arena.Layout{
		JetFuel: 190, Spawns: append(spawns, arena.Spawn{}), Triangles: slices.Concat(append(terrain, plain)...),
	})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var bases = []arena.Spawn{{Pos: geom.V2(-600, 0), Kind: arena.Flag1}, {Pos: geom.V2(600, 0), Kind: arena.Flag2}}

func TestBotFetchesOnlyThePickupThatItNeeds(t *testing.T) {
	m := field(t, []arena.Spawn{
		{Pos: geom.V2(-200, -120), Kind: arena.Medikit}, {Pos: geom.V2(-120, 0), Kind: arena.GrenadePack},
	}, maptest.Box(arena.Solid, -240, -120, -160, -110))
	for kind, spend := range map[arena.SpawnKind]func(*rules.Soldier){
		arena.Medikit:     func(s *rules.Soldier) { s.Health = 30 },
		arena.GrenadePack: func(s *rules.Soldier) { s.Grenades = 0 },
	} {
		b := hunt(t, m, geom.V2(2500, -1), rules.Input{})
		spend(b.World().Soldiers.Edit(b.seats[0]))
		b.World().Minds.Of(b.seats[0]).Rethink = 0
		b.run(6 * rules.TickRate)
		if b.collected[kind] != 1 || len(b.collected) != 1 {
			t.Errorf("seed %d: it needs kind %d, and took %v", seed, kind, b.collected)
		}
	}
}

func TestCarrierTakesTheLongWayRoundAWallThatStopsCarriers(t *testing.T) {
	m := field(t, bases, maptest.Box(arena.CarriersOnly, 200, -250, 230, 0))
	b := newBrawl(t, m, endless(rules.CaptureTheFlag), 1, regular.Play)
	if !b.runUntil(30*time.Second, func() bool { return b.deeds[rules.Captured] > 0 }) {
		t.Errorf("seed %d: no capture: %v", seed, b.deeds)
	}
}

func TestBotKillsAThiefAndReturnsItsFlagBeforeItScores(t *testing.T) {
	b := newBrawl(t, field(t, bases), endless(rules.CaptureTheFlag), 2, func(v *riposte.View[rules.World]) rules.Input {
		if v.Me.Seat() == 1 {
			return rules.Input{}
		}
		return regular.Play(v)
	})
	for _, x := range []float64{-600, 1500} { // the thief takes the flag, and hides far off
		b.World().Soldiers.Edit(b.seats[1]).Pos = geom.V2(x, -1)
		b.run(2)
	}
	b.runUntil(time.Minute, func() bool { return b.deeds[rules.Captured] > 0 })
	if want := [...]int{rules.Taken: 2, rules.Dropped: 1, rules.Returned: 1, rules.Captured: 1}; b.deeds != want {
		t.Errorf("seed %d: the deeds are %v, want %v", seed, b.deeds, want)
	}
}

func TestBotOnAClientCapturesOverABadLink(t *testing.T) {
	game := rules.Game()
	game.Bot = regular.Play
	m := ripostetest.NewMatch(t, game, ripostetest.Players(1), ripostetest.Bots(),
		ripostetest.Net("rtt=150ms,jitter=20ms,loss=5%"),
		ripostetest.Setup(func(w *rules.World) error {
			return w.Open(builtIn(t, "cinder"), endless(rules.CaptureTheFlag))
		}))
	m.RunUntil(time.Minute, func() bool {
		score, _ := m.World().Scores.Get(m.ID(0))
		return score.Captures > 0
	})
}
