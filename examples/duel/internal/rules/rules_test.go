package rules

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// kills returns how often a player who aims straight at a running target on their screen kills it in 20 seconds.
func kills(t *testing.T, config riposte.AuthorityConfig) uint8 {
	m := ripostetest.NewMatch(t, Game, ripostetest.Players(2), ripostetest.Net("rtt=150ms,jitter=20ms,loss=5%"),
		ripostetest.Config(config))
	m.World().Players.Edit(m.ID(0)).Pos = geom.Vec2{}
	m.OnFrame(0, func(v *riposte.View[World]) {
		me, _ := v.World.Players.Get(v.Me)
		target, _ := v.World.Players.Get(m.ID(1))
		m.SetInput(0, Input{Aim: target.Pos.Sub(me.Pos).Angle(), Fire: v.Tick > 120})
	})
	m.OnFrame(1, func(v *riposte.View[World]) {
		me, _ := v.World.Players.Get(v.Me)
		m.SetInput(1, Input{Move: me.Pos.Unit().Perp()})
	})
	m.Run(20 * time.Second)
	shooter, _ := m.World().Players.Get(m.ID(0))
	return shooter.Kills
}

func TestShotThatHitsOnTheScreenHits(t *testing.T) {
	if with, without := kills(t, riposte.AuthorityConfig{}), kills(t, riposte.AuthorityConfig{NoLagCompensation: true}); with < 10 || without > 1 {
		t.Fatalf("%d kills with lag compensation and %d without", with, without)
	}
}
