// Package setup is Soldier Fight's command line, which the server and the desktop client share.
package setup

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/bot"
	"github.com/riposte-net/riposte/games/soldier/internal/maps"
	"github.com/riposte-net/riposte/games/soldier/internal/referee"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

type flags struct {
	Map []string `file:"or-name" aliases:"maps" placeholder:"MAP" help:"Maps in turn: built-in, .tmj or .pms files."`

	Mode       mode          `default:"deathmatch" help:"deathmatch, team or ctf."`
	Skill      bot.Skill     `default:"normal" help:"The bots': easy, normal or hard."`
	ScoreLimit int           `placeholder:"N" help:"Kills or captures that win a round (30, 60 or 10, by mode)."`
	TimeLimit  time.Duration `default:"10m" help:"The longest that a round lasts."`
}

type mode rules.Mode

func (m *mode) UnmarshalText(text []byte) error {
	parsed, err := rules.ParseMode(string(text))
	*m = mode(parsed)
	return err
}

// Program returns the game with its bots, flags, figures and commands, for one run.
func Program() app.Program[rules.World, rules.Input] {
	var (
		f    flags
		bots bot.Player
	)
	// The matches of a server share its maps and its bots' surveys.
	prepare := sync.OnceValues(func() ([]*arena.Map, error) { return f.prepare(&bots) })
	game := rules.Game()
	game.Bot = bots.Play
	return app.Program[rules.World, rules.Input]{
		Game:    game,
		Title:   "Soldier Fight",
		Client:  "github.com/riposte-net/riposte/games/soldier/client",
		Bots:    5,
		Migrate: true,
		Flags:   &f,
		Setup: func(w *rules.World) error {
			rotation, err := prepare()
			if err != nil {
				return err
			}
			return w.Open(rotation[0], rules.Settings{
				Mode: rules.Mode(f.Mode), ScoreLimit: f.ScoreLimit, TimeLimit: f.TimeLimit, Rotation: rotation[1:],
			})
		},
		Describe:  referee.Describe,
		Watch:     watch,
		RoundOver: roundOver,
		Meter:     func() app.Meter[rules.World] { return newMeter() },
		Commands:  []app.Command{mapCommand()},
		Orders:    orders,
	}
}

func (f *flags) prepare(bots *bot.Player) ([]*arena.Map, error) {
	rotation, err := loadMaps(f.Map)
	bots.Skill = f.Skill
	for _, m := range rotation {
		bots.Study(m)
	}
	return rotation, err
}

// roundOver leaves the players three seconds to read the result.
func roundOver(w *rules.World, now riposte.Tick) bool {
	round := w.Round.Get()
	return round.Frozen(now) && now >= round.Ends+3*rules.TickRate
}

// loadMaps reads the whole rotation, so that a bad file stops the start and not a match an hour in.
func loadMaps(names []string) (rotation []*arena.Map, err error) {
	if len(names) == 0 {
		names = maps.Names()
	}
	if len(names) > rules.MaxRotation {
		return nil, fmt.Errorf("--map names %d maps, and the limit is %d", len(names), rules.MaxRotation)
	}
	for _, name := range names {
		file, err := maps.Load(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		rotation = append(rotation, file.Map)
	}
	return rotation, nil
}
