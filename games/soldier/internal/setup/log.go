package setup

import (
	"log/slog"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

type authority = riposte.Authority[rules.World, rules.Input]

// A matchLog logs a server's chat and rounds.
type matchLog struct {
	begun, decided int // the numbers of the last rounds logged as such
}

func watch(a *authority, log *slog.Logger) {
	var c matchLog
	a.OnTick(func() { c.log(a, log) })
}

func (c *matchLog) log(a *authority, log *slog.Logger) {
	w := a.World()
	for _, line := range w.Chat.All() {
		if !line.Refused {
			log.Info("chat", "player", line.From, "name", nameOf(a, line.From),
				"team_only", line.TeamOnly, "text", line.Text)
		}
	}
	round := w.Round.Get()
	if round.Number != c.begun {
		c.begun = round.Number
		log.Info("round begins", "round", round.Number, "mode", round.Mode, "map", w.Map.Get().Name)
	}
	if round.Decided && round.Number != c.decided {
		c.decided = round.Number
		log.Info("round ends", append([]any{"round", round.Number}, outcome(a, round)...)...)
	}
}

func outcome(a *authority, round rules.Round) []any {
	switch {
	case round.Mode.Teams():
		return []any{"red", round.Points[rules.Red], "blue", round.Points[rules.Blue]}
	case round.Winner == 0:
		return []any{"draw", true}
	}
	return []any{"winner", round.Winner, "name", nameOf(a, round.Winner)}
}

// nameOf returns nothing for the host, who is player 0.
func nameOf(a *authority, id riposte.PlayerID) string {
	for p := range a.Players() {
		if p.ID == id {
			return p.Name
		}
	}
	visitor, _ := a.Visitor(id) // a spectator
	return visitor.Name
}
