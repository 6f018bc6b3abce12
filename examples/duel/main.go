// Duel is the smallest whole Riposte game: a predicted, interpolated, lag-compensated shooter for the browser.
//
//	go run ./examples/duel
package main

import (
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/examples/duel/internal/rules"
)

func main() {
	app.Main(app.Program[rules.World, rules.Input]{
		Game:   rules.Game,
		Title:  "Duel",
		Client: "github.com/riposte-net/riposte/examples/duel/client",
		Bots:   1,
	})
}
