package bot

import (
	"fmt"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maps"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/transport"
)

const seed = 1

// brawl is an authority with only bots, and a count of what they have done.
type brawl struct {
	*riposte.Authority[rules.World, rules.Input]
	seats                  []riposte.PlayerID
	now                    time.Time
	hits, kills, accidents int
	deeds                  [rules.Captured + 1]int // by a soldier
	collected              map[arena.SpawnKind]int
	causes                 map[rules.Cause]int // of kills
}

type strategy = func(*riposte.View[rules.World]) rules.Input

// regular plays in most tests, so that each map is surveyed once.
var regular Player

// endless is a round that no test plays to its end.
func endless(mode rules.Mode) rules.Settings {
	return rules.Settings{Mode: mode, ScoreLimit: 9999, TimeLimit: time.Hour}
}

func newBrawl(t testing.TB, m *arena.Map, s rules.Settings, bots int, play strategy) *brawl {
	t.Helper()
	game := rules.Game()
	game.Bot = play
	a, err := riposte.NewAuthority(game, riposte.AuthorityConfig{Seed: seed, Report: func(err error) { t.Error(err) }})
	if err != nil {
		t.Fatal(err)
	}
	if err := a.World().Open(m, s); err != nil {
		t.Fatal(err)
	}
	b := &brawl{Authority: a, now: time.Unix(1, 0), collected: map[arena.SpawnKind]int{}, causes: map[rules.Cause]int{}}
	for i := range bots {
		id, err := a.AddBot(fmt.Sprint("bot ", i))
		if err != nil {
			t.Fatal(err)
		}
		b.seats = append(b.seats, id)
	}
	a.OnTick(b.count)
	return b
}

func (b *brawl) count() {
	for _, news := range b.World().FlagNews.All() {
		if news.By != 0 {
			b.deeds[news.What]++
		}
	}
	for _, c := range b.World().Collections.All() {
		b.collected[c.Kind]++
	}
	for range b.World().Hits.All() {
		b.hits++
	}
	for _, kill := range b.World().Kills.All() {
		if kill.ByEnemy() {
			b.kills++
			b.causes[kill.Cause]++
		} else {
			b.accidents++
		}
	}
}

func (b *brawl) run(ticks int) {
	for end := b.Tick() + riposte.Tick(ticks); b.Tick() < end; b.now = b.NextTick() {
		b.Update(b.now, func(transport.Packet) {})
	}
}

// runUntil reports whether a condition came true within a time.
func (b *brawl) runUntil(limit time.Duration, done func() bool) bool {
	for end := b.now.Add(limit); !done() && b.now.Before(end); {
		b.run(1)
	}
	return done()
}

// hunt sets one bot on a dummy that starts at a place and holds an input.
func hunt(t *testing.T, m *arena.Map, at geom.Vec2, holds rules.Input) *brawl {
	b := newBrawl(t, m, endless(rules.Deathmatch), 2, func(v *riposte.View[rules.World]) rules.Input {
		if v.Me.Seat() == 1 {
			return holds
		}
		return regular.Play(v)
	})
	b.run(2)
	dummy := b.World().Soldiers.Edit(b.seats[1])
	dummy.Pos, dummy.Shielded = at, 0
	return b
}

var origin geom.Vec2

var plain = maptest.Ground(arena.Solid, -3000, 0, 3000, 0)

func builtIn(t testing.TB, name string) *arena.Map {
	t.Helper()
	f, err := maps.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return f.Map
}
