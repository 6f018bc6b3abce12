package blackbox

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func TestTrafficAddsUpAndNamesTheCostlyField(t *testing.T) {
	// What the transport adds to a packet is the same in an empty match as in a busy one.
	measure := func(g *game, wait time.Duration) (traffic []riposte.Traffic, uncountedPerPacket float64) {
		m := ripostetest.NewMatch(t, g)
		m.Run(wait)
		m.Authority().CountTraffic(true)
		before := m.Client(0).Stats()
		m.Run(time.Second)
		after := m.Client(0).Stats()
		uncounted := float64(after.BytesReceived - before.BytesReceived)
		for _, line := range m.Authority().Traffic() {
			uncounted -= line.Bytes
		}
		return m.Authority().Traffic(), uncounted / float64(after.PacketsReceived-before.PacketsReceived)
	}
	leap := habit(func(r *rand.Rand, at geom.Vec2) geom.Vec2 { return shiver(r, geom.V2(1e4*r.Float64(), at.Y)) })
	_, overhead := measure(newGame(), 500*time.Millisecond)
	for code, wait := range map[string]time.Duration{"plain": 500 * time.Millisecond, "fitted": 3 * time.Second} {
		traffic, uncounted := measure(gameOfHabit(50, &leap), wait)
		if uncounted < overhead-1 || uncounted > overhead+1 {
			t.Errorf("%s: %.1f bytes a packet are not counted, and the transport takes %.1f", code, uncounted, overhead)
		}
		most := slices.MaxFunc(traffic, func(a, b riposte.Traffic) int { return cmp.Compare(a.Bytes, b.Bytes) })
		if most.Table != "Crates" || most.Field != "crate.Pos.X" {
			t.Errorf("%s: the costliest is %+v, of %+v", code, most, traffic)
		}
	}
}

func TestTrafficCountsEventsForEachPlayerAndOnlyWhileAsked(t *testing.T) {
	heardBytes := func(players int) float64 {
		m := ripostetest.NewMatch(t, newGame(), ripostetest.Players(players))
		a := m.Authority()
		a.CountTraffic(true)
		m.World().Heard.Emit(number{N: 1 << 20})
		m.Run(100 * time.Millisecond)
		traffic := a.Traffic()
		i := slices.IndexFunc(traffic, func(line riposte.Traffic) bool { return line.Table == "Heard" })
		a.CountTraffic(true)
		if i < 0 || len(a.Traffic()) != 0 {
			t.Fatalf("the traffic was %+v, and is %+v after a fresh start", traffic, a.Traffic())
		}
		a.CountTraffic(false)
		m.Run(100 * time.Millisecond)
		if a.Traffic() != nil {
			t.Errorf("counting has stopped, and gives %+v", a.Traffic())
		}
		return traffic[i].Bytes
	}
	if one, three := heardBytes(1), heardBytes(3); three < 3*one-1 || three > 3*one+1 || one < 4 {
		t.Errorf("an event took %v bytes for one player, and %v for three", one, three)
	}
}
