// This module has a path under the game's, so that it may import the game's internal packages. Being a module of its
// own keeps it out of Riposte's API.
module github.com/riposte-net/riposte/games/swords/practice

go 1.26.0

require github.com/riposte-net/riposte v0.0.0

require (
	github.com/flynn/noise v1.1.0 // indirect
	golang.org/x/crypto v0.62.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/time v0.14.0 // indirect
)

replace github.com/riposte-net/riposte => ../..
