package rules

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func TestCoinInTheDarkIsSentOnlyOnceItIsNear(t *testing.T) {
	m := ripostetest.NewMatch(t, Game, ripostetest.Net("rtt=150ms,loss=5%"))
	far := m.World().Coins.Spawn(Coin{Pos: geom.V2(Size, Size/2)})
	sent := func() bool { _, ok := m.View(0).Coins.Get(far); return ok }
	m.Run(time.Second)
	if sent() {
		t.Fatal("the client has a coin that lies in the dark")
	}
	m.SetInput(0, Input{Move: geom.V2(1, 0)})
	m.RunUntil(5*time.Second, sent)
	m.RunUntil(5*time.Second, func() bool { _, ok := m.World().Coins.Get(far); return !ok })
}
