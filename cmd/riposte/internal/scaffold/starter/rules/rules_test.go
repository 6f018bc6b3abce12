package rules

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// These matches have a real server and real clients, on a simulated network and in virtual time.

func TestOthersSeeMeTakeACoin(t *testing.T) {
	m := ripostetest.NewMatch(t, Game, ripostetest.Players(2), ripostetest.Net("rtt=150ms,loss=5%"))
	*m.World().Players.Edit(m.ID(0)) = Player{}
	m.World().Coins.Spawn(Coin{Pos: geom.V2(100, 0)})
	m.SetInput(0, Input{Move: geom.V2(1, 0)})
	m.RunUntil(2*time.Second, func() bool {
		seen, _ := m.View(1).Players.Get(m.ID(0))
		return seen.Pos.X > 50 && seen.Score > 0
	})
}

func TestBotsFinishARound(t *testing.T) {
	m := ripostetest.NewMatch(t, Game, ripostetest.Players(4), ripostetest.Bots())
	m.RunUntil(time.Minute, func() bool {
		for range m.View(0).Wins.All() {
			return true
		}
		return false
	})
	if err := m.Converged(); err != nil {
		t.Fatal(err)
	}
}
