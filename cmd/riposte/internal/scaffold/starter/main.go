// Starter is an online game: run for the coins before the others get them.
//
//	go run .
package main

import (
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/cmd/riposte/internal/scaffold/starter/rules"
)

func main() {
	app.Main(app.Program[rules.World, rules.Input]{
		Game:   rules.Game,
		Title:  "Starter",
		Client: "github.com/riposte-net/riposte/cmd/riposte/internal/scaffold/starter/client",
		Page:   "github.com/riposte-net/riposte/cmd/riposte/internal/scaffold/starter/page",
		Bots:   1,
	})
}
