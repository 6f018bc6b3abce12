// Package setup is Soldier Fight's command line, which the server and the desktop client share.
package setup

import (
	"time"

	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/bot"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/maps"
)

type flags struct {
	Map        string        `help:"A Tiled (.tmj) or Soldat (.pms) map to play." placeholder:"FILE" default:"highfall"`
	ScoreLimit int           `help:"Kills that win a round." default:"30"`
	TimeLimit  time.Duration `help:"The longest that a round lasts." default:"10m"`
}

// Program returns the game with its bots, flags, figures and commands, for one run.
func Program() app.Program[rules.World, rules.Input] {
	var (
		f    flags
		bots bot.Player
	)
	game := rules.Game()
	game.Bot = bots.Play
	return app.Program[rules.World, rules.Input]{
		Game:   game,
		Title:  "Soldier Fight",
		Client: "github.com/riposte-net/riposte/games/soldier/client",
		Bots:   5,
		Flags:  &f,
		Setup: func(w *rules.World) error {
			file, err := maps.Load(f.Map)
			if err != nil {
				return err
			}
			bots.Study(file.Map)
			return w.Open(file.Map, rules.Settings{ScoreLimit: f.ScoreLimit, TimeLimit: f.TimeLimit})
		},
		Meter:    func() app.Meter[rules.World] { return new(meter) },
		Commands: []app.Command{mapCommand()},
	}
}
