package setup

import (
	"errors"
	"fmt"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

var orders = []app.Order[rules.World]{
	{Name: "say", Args: "TEXT", Help: "Speak in the chat.", Run: say},
	{Name: "next", Help: "End the round, and go on to the next map.", Run: endRound},
}

func say(w *rules.World, _ riposte.Tick, text string) error {
	if len(text) > rules.MaxChat {
		return fmt.Errorf("a line of chat has at most %d bytes, not %d", rules.MaxChat, len(text))
	}
	return w.Says.Send(rules.Say{Text: text})
}

// endRound gives a second's notice, so that every client predicts the freeze.
func endRound(w *rules.World, now riposte.Tick, _ string) error {
	round := w.Round.Edit()
	if round.Decided {
		return errors.New("the round is over already")
	}
	round.Ends = min(round.Ends, now+rules.TickRate)
	return nil
}
