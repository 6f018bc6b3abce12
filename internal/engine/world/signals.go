package world

import (
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// MaxSignal is the most bytes that a signal holds.
const MaxSignal = 1000

// DefaultSignalRate is the bytes a second that the authority takes from each player on a line.
const DefaultSignalRate = 16000

// A Line carries the signals of one field of a world.
type Line struct {
	World  *World
	Number int
	Rate   int
	// Neither is nil.
	OnAuthority, OnClient func(from PlayerID, data []byte, at time.Duration)

	name string
}

// Bind adds the line to a world.
func (l *Line) Bind(w *World, name string) {
	ignore := func(PlayerID, []byte, time.Duration) {}
	*l = Line{World: w, Number: len(w.Lines), Rate: DefaultSignalRate, OnAuthority: ignore, OnClient: ignore, name: name}
	w.Lines = append(w.Lines, l)
}

// Configurable reports whether Game.Configure is running.
func (l *Line) Configurable() bool { return l.World.Configurable(l.name) }

// Send sends a signal to the authority, from the player whose view the world is.
func (l *Line) Send(data []byte) error {
	w := l.World
	if w.Turn.Phase != Viewing || w.Turn.Player == 0 {
		return errors.New(l.name + ": only a player's view sends a signal to the authority")
	}
	if len(data) > MaxSignal {
		return fmt.Errorf("%s: %w: a signal of %d bytes is over the limit of %d",
			l.name, transport.ErrTooLarge, len(data), MaxSignal)
	}
	w.Driver.Signal(l, 0, w.Turn.Player, data)
	return nil
}

// SendTo sends a signal from the authority to a player.
func (l *Line) SendTo(to, from PlayerID, data []byte) {
	switch w := l.World; {
	case !w.IsAuthority || w.Turn.Phase != Ruling:
		w.Mistakes.Add(l.name, "had SendTo called outside the authority's rules: do that in Step or OnAuthority")
	case len(data) > MaxSignal:
		w.Mistakes.Add(l.name, "was given a signal of more than 1,000 bytes, which was dropped")
	case to != 0:
		w.Driver.Signal(l, to, from, data)
	}
}
