package rules

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
)

// A target leaps about while the shooter sprays around where their own screen draws it.
func TestScreenAndAuthorityAgreeOnWhichBulletsHit(t *testing.T) {
	for _, extrapolate := range []bool{false, true} {
		m := duel(t, usual, "rtt=150ms,jitter=20ms,loss=5%", 150,
			maptest.Box(arena.Solid, 260, -900, 270, 0), maptest.Box(arena.SoldiersOnly, 50, -900, 60, 0))
		m.Client(0).SetDrawing(riposte.Drawing{Extrapolate: extrapolate})
		m.Run(time.Second)
		onScreen, r := m.watchShots(0, 1), rand.New(rand.NewPCG(1, 0))
		for range 150 {
			m.SetInput(1, Input{Left: r.IntN(2) == 0, Right: r.IntN(2) == 0, Jump: r.IntN(3) == 0, Jet: r.IntN(4) == 0})
			for range 20 {
				m.World().Soldiers.Edit(m.ID(1)).Health = MaxHealth
				m.SetInput(0, Input{Fire: true, Aim: m.seen(0, 1).Chest().Sub(m.seen(0, 0).Shoulder()).Angle()})
				m.Step()
			}
		}
		m.SetInput(0, Input{})
		m.Run(time.Second)
		both := 0
		for _, hit := range m.hits {
			if onScreen[hit.Shot] {
				both++
			}
		}
		either := len(m.hits) + len(onScreen) - both
		t.Logf("extrapolated %t: %d of %d", extrapolate, both, either)
		if both < 100 || 100*both < 95*either {
			t.Error("too few hits were on both")
		}
	}
}

// watchShots gathers the bullets that hit a target on the shooter's screen.
func (m *match) watchShots(shooter, target int) map[riposte.ID]bool {
	var (
		before Soldier
		then   float64
		hits   = map[riposte.ID]bool{}
	)
	m.OnFrame(shooter, func(v *riposte.View[World]) {
		after, _ := v.World.Soldiers.Get(m.ID(target))
		for id, b := range v.World.Bullets.Owned(v.Me) {
			if _, hit := b.Strikes(then, v.Now, before, after); hit {
				hits[id] = true
			}
		}
		before, then = after, v.Now
	})
	return hits
}
