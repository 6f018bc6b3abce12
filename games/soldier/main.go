// Soldier Fight is a 2D arena shooter with jet packs, built on Riposte.
//
//	go run ./games/soldier
//
// starts a match with bots and prints the link to open. See docs/guide/soldier.md.
package main

import (
	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/setup"
)

func main() { app.Main(setup.Program()) }
