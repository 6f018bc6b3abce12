package rules

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

const badLink = "rtt=200ms,jitter=40ms,loss=15%"

func TestClientsHoldWhatIsNearAfterABadLink(t *testing.T) {
	m := ripostetest.NewMatch(t, Game, ripostetest.Players(2), ripostetest.Bots(), ripostetest.Net(badLink))
	m.Run(6 * time.Second)
	if err := m.Converged(); err != nil {
		t.Fatal(err)
	}
	m.Authority().SetPaused(true)
	m.Run(3 * time.Second)
	for player := range 2 {
		me, _ := m.World().Ships.Get(m.ID(player))
		inFringe := map[bool]int{}
		for id, mote := range m.World().Motes.All() {
			seen, held := m.View(player).Motes.Get(id)
			switch d := mote.Pos.Dist(me.Pos); {
			case held && seen.Pos.Dist(mote.Pos) > 0.25:
				t.Fatalf("player %d has a mote at %v that is at %v", player, seen.Pos, mote.Pos)
			case d > Sight && d <= Fringe:
				inFringe[held]++
			case held != (d <= Sight):
				t.Fatalf("player %d, a mote %.0f away: held is %v", player, d, held)
			}
		}
		if inFringe[true] == 0 || inFringe[false] == 0 {
			t.Errorf("the fringe should keep the motes that are leaving, and not bring the others: %v", inFringe)
		}
	}
}

func TestNothingIsSentFromAfar(t *testing.T) {
	m := ripostetest.NewMatch(t, Game, ripostetest.Players(2), ripostetest.Net("rtt=100ms,loss=5%"))
	m.World().Ships.Edit(m.ID(0)).Pos = geom.V2(-Size/2, 0)
	m.World().Ships.Edit(m.ID(1)).Pos = geom.V2(Size/2, 0)
	m.Run(time.Second)
	const inFlight = 15 * 2 * moteSpeed // half a second's flight
	gone := 0
	m.OnFrame(0, func(v *riposte.View[World]) {
		me, _ := v.World.Ships.Get(v.Me)
		for id := range v.World.Motes.All() {
			if mote, _ := m.World().Motes.Get(id); mote.Pos.Dist(me.Pos) > Fringe+inFlight {
				t.Fatalf("holds a mote that is %.0f away", mote.Pos.Dist(me.Pos))
			}
		}
		for _, destroyed := range v.World.Motes.Gone() {
			gone++
			if destroyed {
				t.Fatal("a mote that left the view was reported as destroyed")
			}
		}
		if v.World.Ships.Len() != 1 {
			t.Fatal("holds the other ship")
		}
	})
	m.Run(4 * time.Second)
	if gone == 0 {
		t.Error("no mote ever left the view")
	}
}

func TestSteeringIsNeverCorrected(t *testing.T) {
	m := ripostetest.NewMatch(t, Game, ripostetest.Bots(), ripostetest.Net("rtt=150ms"))
	m.Run(time.Second)
	from, _ := m.View(0).Ships.Get(m.ID(0))
	before := m.Client(0).Stats().Corrections
	m.Run(3 * time.Second)
	to, _ := m.View(0).Ships.Get(m.ID(0))
	if n, flown := m.Client(0).Stats().Corrections-before, to.Pos.Dist(from.Pos); n > 0 || flown < 100 {
		t.Errorf("%d corrections in a flight of %.0f", n, flown)
	}
}
