// Package rules is all of Ball's rules: two teams, and one ball that every client predicts.
package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// The pitch's measures. Its centre is the origin.
const (
	HalfLength   = 360
	HalfWidth    = 200
	HalfGoal     = 64
	PlayerRadius = 16
	BallRadius   = 10
	Reach        = PlayerRadius + BallRadius + 8 // of a kick, from centre to centre
)

// Input is what a player does in one tick.
type Input struct {
	Move geom.Vec2
	Kick bool
}

// Describe implements Riposte's description of a struct.
func (in *Input) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &in.Move, -1, 1, 1.0/8)
	riposte.Bool(f, &in.Kick)
}

// A Body is a player or a ball.
type Body struct {
	Pos, Vel geom.Vec2
	Kickoffs uint8
}

// Describe implements Riposte's description of a struct.
func (b *Body) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &b.Pos, -512, 512, 1.0/64).Lerp()
	riposte.Vec2(f, &b.Vel, -maxSpeed, maxSpeed, 1.0/1024)
	riposte.Int(f, &b.Kickoffs, 0, 255).Teleports()
}

// Score is each team's goals, which start again at zero after 255.
type Score struct{ Goals [2]uint8 }

// Describe implements Riposte's description of a struct.
func (s *Score) Describe(f *riposte.Fields) {
	for team := range s.Goals {
		riposte.Int(f, &s.Goals[team], 0, 255)
	}
}

// A Thud is the ball meeting a boot or a wall.
type Thud struct{ Pos geom.Vec2 }

// Describe implements Riposte's description of a struct.
func (t *Thud) Describe(f *riposte.Fields) { riposte.Vec2(f, &t.Pos, -512, 512, 1) }

// World is everything that the players share.
type World struct {
	Players riposte.PerPlayer[Body]
	Balls   riposte.Table[Body]
	Score   riposte.Value[Score]
	Thuds   riposte.Events[Thud]
}

// Team returns 0 for a player who defends the left goal, and 1 for the right.
func Team(id riposte.PlayerID) int { return id.Seat() % 2 }

// forward returns the sign of x in the direction that a player attacks.
func forward(id riposte.PlayerID) float64 { return float64(1 - 2*Team(id)) }
