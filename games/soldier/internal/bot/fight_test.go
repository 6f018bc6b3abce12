package bot

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func TestBotFliesOverAChasmAndAWallToItsEnemy(t *testing.T) {
	m := maptest.New(t, 190, geom.Vec2{}, maptest.Ground(arena.Solid, -100, 0, 200, 0),
		maptest.Ground(arena.Solid, 600, 0, 1500, 0), maptest.Box(arena.Solid, 900, -350, 960, 0))
	b := hunt(t, m, geom.V2(1200, -1), rules.Input{})
	b.run(25 * rules.TickRate)
	if b.kills == 0 || b.accidents != 0 {
		t.Errorf("seed %d: %d kills, %d accidents", seed, b.kills, b.accidents)
	}
}

func TestBotOnAClientRoamsUntilItFindsASilentEnemy(t *testing.T) {
	game := rules.Game()
	game.Bot = regular.Play
	m := ripostetest.NewMatch(t, game, ripostetest.Players(2), ripostetest.Bots(), ripostetest.Net("rtt=150ms"),
		ripostetest.Setup(func(w *rules.World) error {
			return w.Open(maptest.New(t, 190, geom.V2(-2500, 0), plain), endless(rules.Deathmatch))
		}))
	m.SetInput(1, rules.Input{})
	m.World().Soldiers.Edit(m.ID(1)).Pos.X = 2500
	m.Run(time.Second)
	if m.View(0).Soldiers.Len() != 1 {
		t.Fatal("the bot already knows where its enemy is")
	}
	m.RunUntil(3*time.Minute, func() bool {
		score, _ := m.World().Scores.Get(m.ID(0))
		return score.Kills > 0
	})
}

func TestBotTakesAMomentToReact(t *testing.T) {
	b := hunt(t, maptest.New(t, 0, geom.Vec2{}, plain), geom.V2(120, -1), rules.Input{})
	b.run(Normal.skillLevel().reaction - 1)
	if b.World().Bullets.Len() != 0 {
		t.Errorf("seed %d: it fired at once", seed)
	}
	b.run(2 * rules.TickRate)
	if b.hits == 0 {
		t.Errorf("seed %d: no hit in two seconds", seed)
	}
}

func TestLeadMeetsAMovingTarget(t *testing.T) {
	self := rules.Soldier{Vel: geom.V2(-2, 1)}
	bot := turn{Mind: &rules.Mind{Combat: rules.Combat{Drift: geom.V2(1, -2)}}, self: self}
	for _, weapon := range rules.Weapons[:rules.Knife] {
		target, nearest := geom.V2(8*weapon.Speed, -20), 1e9
		vel := geom.Polar(bot.lead(target, weapon.Speed), weapon.Speed).Add(self.Vel.Scale(rules.Inherited))
		bullet := rules.Bullet{Origin: self.Shoulder(), Vel: vel, Flight: rules.MaxFlight}
		for age := 0.0; age < rules.MaxFlight; age += 0.05 {
			nearest = min(nearest, bullet.At(age).Dist(target.Add(bot.Drift.Scale(age))))
		}
		if nearest > 5 {
			t.Errorf("%s misses by %.1f", weapon.Name, nearest)
		}
	}
}

func fullHouse(t testing.TB) *brawl {
	b := newBrawl(t, builtIn(t, "frostgate"), endless(rules.CaptureTheFlag), rules.MaxPlayers, regular.Play)
	b.run(60 * rules.TickRate)
	return b
}

func TestSteadyTicksAllocateNothing(t *testing.T) {
	b := fullHouse(t)
	before := b.kills
	if n := testing.AllocsPerRun(10, func() { b.run(rules.TickRate) }); n != 0 || b.kills == before {
		t.Errorf("seed %d: %g allocations a second, over %d kills", seed, n, b.kills-before)
	}
}

func BenchmarkTickOf32Bots(b *testing.B) {
	match := fullHouse(b)
	for b.Loop() {
		match.run(1)
	}
}
