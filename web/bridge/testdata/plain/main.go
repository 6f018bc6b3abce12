// Plain is the shortest client.
package main

import (
	"github.com/riposte-net/riposte/web/bridge"
	"github.com/riposte-net/riposte/web/bridge/testdata/rules"
)

func main() { bridge.Run(rules.Game) }
