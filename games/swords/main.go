// Swords is a sword fight with voice, for headsets or mouse and keyboard, built on Riposte.
//
//	go run ./games/swords
//
// starts a match with a sparring bot and prints the link to open. See docs/guide/swords.md.
package main

import (
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/swords/internal/bot"
	"github.com/riposte-net/riposte/games/swords/internal/gateway"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

//go:generate go run ./internal/protogen

type flags struct {
	Wins      int           `default:"3" help:"Rounds that win a match. With 0, nobody is hurt."`
	RoundTime time.Duration `default:"90s" help:"The longest that a round lasts."`
	Skill     bot.Skill     `default:"normal" help:"The bots': easy, normal or hard."`
	ENet      string        `name:"enet" placeholder:"HOST:PORT" help:"Admit ENet clients here, unencrypted."`
}

func main() { app.Main(program()) }

func program() app.Program[rules.World, rules.Input] {
	var (
		f    flags
		bots bot.Player
		once sync.Once // the matches of a server share the bots
	)
	game := rules.Game()
	game.Bot = bots.Play
	return app.Program[rules.World, rules.Input]{
		Game:   game,
		Title:  "Swords",
		Client: "github.com/riposte-net/riposte/games/swords/client",
		Page:   "github.com/riposte-net/riposte/games/swords/page",
		HTTPS:  true,
		Bots:   1,
		Flags:  &f,
		Setup: func(w *rules.World) error {
			once.Do(func() { bots.Skill = f.Skill })
			return w.Open(rules.Settings{Wins: f.Wins, RoundTime: f.RoundTime})
		},
		Gateway:   func(log *slog.Logger) (transport.Link, error) { return openGateway(game, f.ENet, log) },
		Watch:     watch,
		RoundOver: roundOver,
		Meter:     func() app.Meter[rules.World] { return new(meter) },
	}
}

// roundOver leaves the fighters all but a second of the pause, to see who won.
func roundOver(w *rules.World, now riposte.Tick) bool {
	r := w.Round.Get()
	return r.Phase == rules.Waiting || r.Phase == rules.Over && now+rules.TickRate >= r.Ends
}

func openGateway(
	game *riposte.Game[rules.World, rules.Input], address string, log *slog.Logger,
) (transport.Link, error) {
	if address == "" {
		return nil, nil
	}
	udp, err := socket.Listen(address)
	if err != nil {
		return nil, fmt.Errorf("--enet: %w", err)
	}
	link, err := gateway.New(game, udp)
	if err != nil {
		_ = udp.Close()
		return nil, err
	}
	log.Info("ENet clients can join, without encryption", "address", udp.LocalAddr())
	return link, nil
}
