// Swarm shows interest management: of thousands of motes, a player is sent those nearby, and the nearest most often.
//
//	go run ./examples/swarm
package main

import (
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/examples/swarm/internal/rules"
)

func main() {
	app.Main(app.Program[rules.World, rules.Input]{
		Game:   rules.Game,
		Title:  "Swarm",
		Client: "github.com/riposte-net/riposte/examples/swarm/client",
		Bots:   3,
	})
}
