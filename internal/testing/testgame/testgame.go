// Package testgame is the least game that shows whether inputs reach an authority and state comes back.
package testgame

import "github.com/riposte-net/riposte"

// Input is whether a player walks.
type Input struct{ Walk bool }

// Describe implements the library's description of an input.
func (in *Input) Describe(f *riposte.Fields) { riposte.Bool(f, &in.Walk) }

// A Counter counts steps.
type Counter struct{ Steps int }

// Describe implements the library's description of a row.
func (c *Counter) Describe(f *riposte.Fields) { riposte.Int(f, &c.Steps, 0, 1<<30) }

// World has a counter for each player, and one that only the host changes.
type World struct {
	Walkers riposte.PerPlayer[Counter]
	Host    riposte.Value[Counter]
}

// New returns the game. Its bot always walks.
func New() *riposte.Game[World, Input] {
	return &riposte.Game[World, Input]{
		Name: "walk", Version: "1", MaxPlayers: 32, MaxSpectators: 1,
		Predict: func(p *riposte.Prediction[World], in Input) {
			if in.Walk {
				p.World.Walkers.Edit(p.Player).Steps++
			}
		},
		Bot: func(*riposte.View[World]) Input { return Input{Walk: true} },
	}
}
