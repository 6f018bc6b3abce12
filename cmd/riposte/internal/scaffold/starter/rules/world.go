package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
)

// The game's measures. The page can import them too.
const (
	Size   = 300 // from the field's centre to its edge
	Radius = 16  // of a player
	Speed  = 4.0 // in a tick, of which there are 60 a second
	Coins  = 5   // on the field at once
	Goal   = 10  // coins that win a round
)

// World is all that the players share.
type World struct {
	Players riposte.PerPlayer[Player]
	Coins   riposte.Table[Coin]
	Wins    riposte.Events[Win]
}

// Input is what a player does in one tick.
type Input struct {
	Move geom.Vec2
}

// Describe gives each field its range and its step.
func (in *Input) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &in.Move, -1, 1, 1.0/16)
}

// A Player is a runner.
type Player struct {
	Pos   geom.Vec2
	Score int
}

// Describe gives each field its range and its step. Lerp makes one move smoothly on the screen.
func (p *Player) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &p.Pos, -Size, Size, 1.0/64).Lerp()
	riposte.Int(f, &p.Score, 0, Goal)
}

// A Coin waits to be taken.
type Coin struct {
	Pos geom.Vec2
}

// Describe gives each field its range and its step.
func (c *Coin) Describe(f *riposte.Fields) {
	riposte.Vec2(f, &c.Pos, -Size, Size, 1)
}

// A Win is the end of a round.
type Win struct {
	Winner riposte.PlayerID
}

// Describe says what each field is.
func (w *Win) Describe(f *riposte.Fields) {
	riposte.Who(f, &w.Winner)
}
