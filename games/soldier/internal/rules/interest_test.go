package rules

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/geom"
)

const (
	// The farthest to the side that a screen shows, and that a standing player is sent.
	screenEdge = (1 + MaxLean) * ViewWidth / 2
	sightEdge  = screenEdge + slack
)

// spread stands players along a plain, with the only spawn point at the origin.
func spread(t *testing.T, s Settings, net string, places ...float64) *match {
	t.Helper()
	m := play(t, maptest.New(t, 190, geom.Vec2{}, maptest.Ground(arena.Solid, -6000, 0, 6000, 0)), s, len(places), net)
	for i, x := range places {
		m.World().Soldiers.Edit(m.ID(i)).Pos.X = x
	}
	m.Run(2 * time.Second)
	return m
}

func (m *match) has(viewer, player int) bool {
	_, present := m.View(viewer).Soldiers.Get(m.ID(player))
	return present
}

// witness counts what one player's frames hold.
type witness struct{ hits, blasts, kills, bullets, grenades, comingsAndGoings int }

func (m *match) watch(viewer int) *witness {
	w, soldiers := new(witness), m.View(viewer).Soldiers.Len()
	m.OnFrame(viewer, func(v *riposte.View[World]) {
		for range v.World.Hits.All() {
			w.hits++
		}
		for range v.World.Blasts.All() {
			w.blasts++
		}
		for range v.World.Kills.All() {
			w.kills++
		}
		w.bullets, w.grenades = max(w.bullets, v.World.Bullets.Len()), max(w.grenades, v.World.Grenades.Len())
		if n := v.World.Soldiers.Len(); n != soldiers {
			w.comingsAndGoings, soldiers = w.comingsAndGoings+1, n
		}
	})
	return w
}

func TestFarSoldierIsAbsentUntilJustBeforeAScreenCouldShowThem(t *testing.T) {
	for _, net := range []string{"rtt=150ms,jitter=20ms,loss=5%", "rtt=300ms,jitter=20ms,loss=5%"} {
		m := spread(t, usual, net, 0, 4000)
		if m.has(0, 1) || m.has(1, 0) {
			t.Fatalf("%s: players 4,000 apart are sent each other", net)
		}
		m.RunUntil(10*time.Second, func() bool {
			for player, heading := range []float64{1, -1} { // both hurtle through the air at top speed
				s := m.World().Soldiers.Edit(m.ID(player))
				s.Pos.Y, s.Vel, s.Grounded = -200, geom.V2(heading*maxSpeed, 0), false
			}
			return m.has(0, 1)
		})
		if apart := m.seen(0, 1).Pos.X - m.seen(0, 0).Pos.X; apart < screenEdge+45 || apart > Earshot {
			t.Errorf("%s: they appeared %.0f away, and a screen reaches %v", net, apart, screenEdge)
		}
		if err := m.Converged(); err != nil {
			t.Errorf("%s: %v", net, err)
		}
	}
}

func TestSoldierOnTheEdgeOfSightDoesNotFlicker(t *testing.T) {
	m := spread(t, usual, "rtt=150ms", 0, 3000)
	m.World().Soldiers.Edit(m.ID(1)).Pos.X = sightEdge + 20
	m.Run(time.Second)
	if m.has(0, 1) {
		t.Fatal("the fringe brought them into view")
	}
	w := m.watch(0)
	for i := range 20 {
		m.SetInput(0, Input{Right: i%2 == 0, Left: i%2 == 1})
		m.Run(25 * frame)
	}
	if w.comingsAndGoings != 1 || !m.has(0, 1) {
		t.Errorf("they came or went %d times, want once", w.comingsAndGoings)
	}
}

func TestUnseenSoldierIsSentWhileLoudAndInEarshot(t *testing.T) {
	for name, noise := range map[string]Input{"shots": {Fire: true, Aim: -math.Pi / 2}, "jets": {Jet: true}} {
		m := spread(t, usual, "rtt=100ms", 0, Earshot-50, Earshot+50)
		w := m.watch(0)
		hold := func(in Input, frames time.Duration) {
			m.SetInput(1, in)
			m.SetInput(2, in)
			m.Run(frames * frame)
		}
		for range 6 {
			hold(noise, 14)
			hold(Input{}, 10)
		}
		if !m.has(0, 1) || m.has(0, 2) {
			t.Errorf("%s: in earshot is sent: %v; out of it: %v", name, m.has(0, 1), m.has(0, 2))
		}
		m.Run(5 * time.Second)
		if m.has(0, 1) || w.comingsAndGoings != 2 {
			t.Errorf("%s: they came or went %d times, want once each", name, w.comingsAndGoings)
		}
	}
}

func TestOfAFightAfarOnlyTheKillAndTheScoreAreSent(t *testing.T) {
	m := spread(t, usual, "rtt=100ms", 3000, 3110, 2700, -3000)
	near, far := m.watch(2), m.watch(3)
	m.tap(0, Input{Fire: true}, time.Second)
	m.tap(0, Input{Throw: true, Aim: -0.1}, time.Second)
	if want := (witness{hits: 2, blasts: 1, kills: 1, bullets: 1, grenades: 1}); *near != want {
		t.Errorf("a bystander got %+v, want %+v", *near, want)
	}
	if score, _ := m.View(3).Scores.Get(m.ID(0)); *far != (witness{kills: 1}) || score.Kills != 1 {
		t.Errorf("a player afar got %+v and the score %+v", *far, score)
	}
	if err := m.Converged(); err != nil {
		t.Error(err)
	}
}

func TestLongShotHitsAnUnseenTargetAndBothAreTold(t *testing.T) {
	const apart = 1300
	m := spread(t, usual, "rtt=150ms", 0, apart)
	shooter, victim := m.watch(0), m.watch(1)
	m.tap(0, Input{Choose: uint8(Hunter + 1)}, time.Second)
	age := 0.0
	carry, drop := Arc(age)
	for ; math.Hypot(apart, drop) > carry*Weapons[Hunter].Speed; carry, drop = Arc(age) {
		age += 0.01
	}
	m.tap(0, Input{Fire: true, Aim: geom.V2(apart, 3-drop).Angle()}, 2*time.Second)
	if want := (witness{hits: 1, bullets: 1}); *shooter != want || *victim != want || m.has(0, 1) {
		t.Errorf("the shooter got %+v and the victim %+v, want %+v", *shooter, *victim, want)
	}
}

func TestPlayerIsSentThePlaceOfTheirNextLifeBeforeItBegins(t *testing.T) {
	m := spread(t, usual, "rtt=300ms", 3000, 100, 3000+sightEdge+fringe+20)
	m.tap(0, Input{Throw: true, Aim: math.Pi / 2}, 0)
	m.RunUntil(5*time.Second, func() bool { return !m.seen(0, 0).Alive() })
	m.Run(time.Second)
	if m.has(0, 1) || !m.has(0, 2) {
		t.Errorf("just dead, they have the spawn point: %v; where the body may roll: %v", m.has(0, 1), m.has(0, 2))
	}
	m.RunUntil(5*time.Second, func() bool { return m.seen(0, 0).Alive() })
	if !m.has(0, 1) {
		t.Error("the first frame of the new life lacks the enemy beside them")
	}
}

func TestPlayerIsSentTheirPlaceInTheNextRoundBeforeItBegins(t *testing.T) {
	m := spread(t, Settings{ScoreLimit: 1, TimeLimit: 5 * time.Second}, "rtt=300ms", 3000, 100)
	m.RunUntil(15*time.Second, func() bool { return m.seen(0, 0).Pos.X < 1000 })
	if !m.has(0, 1) {
		t.Error("the first frame of the round lacks the enemy beside them")
	}
}
