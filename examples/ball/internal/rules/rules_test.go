package rules

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func ballIn(w *World) (ball Body) {
	for _, b := range w.Balls.All() {
		ball = b
	}
	return ball
}

// setPiece puts player 0 by the ball, at an angle to the length of the pitch.
func setPiece(t *testing.T, angle float64) *ripostetest.Match[World, Input] {
	m := ripostetest.NewMatch(t, Game, ripostetest.Players(2), ripostetest.Net("rtt=150ms"))
	m.World().Players.Edit(m.ID(0)).Pos = geom.Polar(angle, 2-Reach)
	m.World().Players.Edit(m.ID(1)).Pos = geom.V2(-300, 150)
	m.Run(2 * time.Second)
	return m
}

func TestKickMovesTheBallAtOnceAndIsNeverCorrected(t *testing.T) {
	m := setPiece(t, 1.2)
	var thuds [2]int
	for player := range thuds {
		m.OnFrame(player, func(v *riposte.View[World]) {
			for range v.World.Thuds.All() {
				thuds[player]++
			}
		})
	}
	before := m.Client(0).Stats().Corrections
	m.SetInput(0, Input{Kick: true})
	m.Step()
	if ballIn(m.View(0)).Pos.X <= 0 || ballIn(m.World()).Pos.X != 0 {
		t.Fatal("the ball should move on the kicker's screen before the authority hears of the kick")
	}
	m.SetInput(0, Input{})
	m.Run(10 * time.Second)
	truth := ballIn(m.World())
	if truth.Vel.Len() != 0 || ballIn(m.View(0)) != truth || ballIn(m.View(1)) != truth {
		t.Errorf("the ball ended as %v, and the players have %v and %v", truth, ballIn(m.View(0)), ballIn(m.View(1)))
	}
	if n := m.Client(0).Stats().Corrections - before; n != 0 || thuds != [2]int{2, 2} {
		t.Errorf("a kick and a bounce gave the kicker %d corrections, and the players %v thuds", n, thuds)
	}
}

func TestGoalCountsOnceAndTheBallReturnsToTheCentre(t *testing.T) {
	m := setPiece(t, 0)
	m.SetInput(0, Input{Kick: true})
	m.Run(4 * time.Second)
	for player := range 2 {
		w := m.View(player)
		if w.Score.Get().Goals != [2]uint8{1, 0} || ballIn(w) != (Body{Kickoffs: 1}) {
			t.Errorf("player %d has the score %v and the ball %v", player, w.Score.Get(), ballIn(w))
		}
	}
}

func TestBotsScoreOnABadLink(t *testing.T) {
	m := ripostetest.NewMatch(t, Game, ripostetest.Players(4), ripostetest.Bots(),
		ripostetest.Net("rtt=150ms,jitter=20ms,loss=5%"))
	m.RunUntil(5*time.Minute, func() bool { goals := m.World().Score.Get().Goals; return min(goals[0], goals[1]) >= 2 })
	t.Logf("%v after %d ticks", m.World().Score.Get(), m.Authority().Tick())
	if err := m.Converged(); err != nil {
		t.Fatal(err)
	}
}
