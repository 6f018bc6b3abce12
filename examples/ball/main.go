// Ball is football on one screen, and shows a table that every client predicts: the ball answers a kick at once.
//
//	go run ./examples/ball play --net rtt=150ms
package main

import (
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/examples/ball/internal/rules"
)

func main() {
	app.Main(app.Program[rules.World, rules.Input]{
		Game:   rules.Game,
		Title:  "Ball",
		Client: "github.com/riposte-net/riposte/examples/ball/client",
		Bots:   1,
	})
}
