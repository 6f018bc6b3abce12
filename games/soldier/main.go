// Soldier Fight is a 2D arena shooter with jet packs, built on Riposte.
//
//	go run ./games/soldier
//
// starts a match with bots and prints the link to open. See docs/soldier.md.
package main

import (
	"embed"
	"path"
	"time"

	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/bot"
	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

//go:embed maps/*.tmj
var builtIn embed.FS

type flags struct {
	Map        string        `help:"A Tiled (.tmj) or Soldat (.pms) map to play." placeholder:"FILE"`
	ScoreLimit int           `help:"Kills that win a round." default:"30"`
	TimeLimit  time.Duration `help:"The longest that a round lasts." default:"10m"`
}

func main() { app.Main(program()) }

func program() app.Program[rules.World, rules.Input] {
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
			file, err := loadMap(f.Map)
			if err != nil {
				return err
			}
			bots.Study(file.Map)
			return w.Open(file.Map, rules.Settings{ScoreLimit: f.ScoreLimit, TimeLimit: f.TimeLimit})
		},
		Tally:    tally,
		Commands: []app.Command{mapCommand()},
	}
}

// loadMap reads the map at a path, or the first built-in one if there is no path.
func loadMap(file string) (*mapfile.File, error) {
	if file != "" {
		return mapfile.Load(file)
	}
	entries, err := builtIn.ReadDir("maps")
	if err != nil {
		return nil, err
	}
	file = path.Join("maps", entries[0].Name())
	data, err := builtIn.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return mapfile.Parse(file, data)
}

// tally counts a tick's hits and kills by another player's weapon.
func tally(w *rules.World, figures app.Figures) {
	var hits, kills float64
	for range w.Hits.All() {
		hits++
	}
	for _, kill := range w.Kills.All() {
		if kill.ByEnemy() {
			kills++
		}
	}
	figures["hits"] += hits
	figures["kills"] += kills
}

func mapCommand() app.Command {
	var args struct {
		File string `arg:"" help:"The .tmj or .pms file."`
	}
	return app.Command{Name: "map", Help: "Check a map and count what it holds.", Args: &args,
		Run: func() (app.Figures, error) {
			file, err := mapfile.Load(args.File)
			if err != nil {
				return nil, err
			}
			return app.Figures{
				"polygons":  float64(file.Polygons),
				"triangles": float64(len(file.Triangles)),
				"spawns":    float64(file.SpawnCount),
				"waypoints": float64(file.Waypoints),
				"jet_fuel":  float64(file.JetFuel),
			}, nil
		},
	}
}
