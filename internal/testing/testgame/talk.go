package testgame

import (
	"math"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/voice"
)

// Earshot is how far a voice carries in Talk, in metres.
const Earshot = 20

// A Spot is where a player stands on a line, and as an input, where they wish to. Zero, which is also what missing
// inputs come to, leaves them where they are.
type Spot struct{ X float64 }

// Describe implements the library's description of a row.
func (s *Spot) Describe(f *riposte.Fields) { riposte.Float(f, &s.X, -100, 100, 1) }

// Room is the world of Talk.
type Room struct {
	Spots riposte.PerPlayer[Spot]
	Voice voice.Chat
}

// Talk returns a game in which players hear those who stand near them.
func Talk() *riposte.Game[Room, Spot] {
	return &riposte.Game[Room, Spot]{
		Name: "talk", Version: "1", MaxSpectators: 1,
		Configure: func(w *Room) {
			near := func(a, b Spot) bool { return math.Abs(a.X-b.X) < Earshot }
			w.Voice.Configure(voice.Config{Audience: voice.Among(&w.Spots, near)})
		},
		Predict: func(p *riposte.Prediction[Room], in Spot) {
			if in.X != 0 {
				*p.World.Spots.Edit(p.Player) = in
			}
		},
	}
}
