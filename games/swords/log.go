package main

import (
	"log/slog"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
)

// A matchLog logs fouls and the ends of rounds for the host.
type matchLog struct{ phase rules.Phase }

func watch(a *riposte.Authority[rules.World, rules.Input], log *slog.Logger) {
	var c matchLog
	a.OnTick(func() { c.log(a, log) })
}

func (c *matchLog) log(a *riposte.Authority[rules.World, rules.Input], log *slog.Logger) {
	w := a.World()
	for _, foul := range w.Fouls.All() {
		log.Warn("keeps breaking the limits on poses", "player", foul.Player, "faults", foul.Faults)
	}
	r := w.Round.Get()
	if r.Phase == rules.Over && c.phase != rules.Over {
		log.Info("round ends", "round", r.Number, "winner", r.Winner, "final", r.Final)
	}
	c.phase = r.Phase
}
