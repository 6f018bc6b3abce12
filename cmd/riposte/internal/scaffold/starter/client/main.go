//go:build js && wasm

// Client runs the rules in the browser, and offers the match to page/main.ts.
package main

import (
	"github.com/riposte-net/riposte/cmd/riposte/internal/scaffold/starter/rules"
	"github.com/riposte-net/riposte/web/bridge"
)

func main() { bridge.Run(rules.Game) }
