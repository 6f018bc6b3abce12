// Package controls turns a keyboard and a mouse into the rules' input.
package controls

import (
	"slices"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// Keys is a keyboard and mouse buttons. Keys are named by their place, as a browser names them ("KeyW", "Space"), and
// the buttons are "Mouse0" (the left) and "Mouse2" (the right).
type Keys interface {
	// Held reports whether a key is down.
	Held(name string) bool
	// Pressed reports whether a key went down since the last frame, even if it is up again.
	Pressed(name string) bool
}

type action int

const (
	left action = iota
	right
	jump
	crouch
	jet
	fire
	throw
	reload
	scores
	help
	actionCount
)

var bindings = [actionCount][]string{
	left:   {"KeyA", "ArrowLeft"},
	right:  {"KeyD", "ArrowRight"},
	jump:   {"KeyW", "ArrowUp"},
	crouch: {"KeyS", "ArrowDown"},
	jet:    {"Mouse2", "Space"},
	fire:   {"Mouse0"},
	throw:  {"KeyE", "KeyG"},
	reload: {"KeyR"},
	scores: {"Tab"},
	help:   {"KeyH"},
}

// Legend tells a player the bindings.
var Legend = []struct{ Keys, Does string }{
	{"A  D", "run"}, {"W", "jump"}, {"S", "crouch"}, {"Space / right click", "jets"}, {"Left click", "fire"},
	{"E", "grenade"}, {"R", "reload"}, {"1 – 6", "weapon"}, {"Tab", "scores"}, {"H", "this help"},
}

// Intent is what the player asks for in one frame.
type Intent struct {
	rules.Input
	// Scores and Help ask to see the scoreboard and the legend.
	Scores, Help bool
}

// Reader reads keys once a frame. Its zero value is ready for use.
type Reader struct {
	tick   riposte.Tick
	tapped [actionCount]bool // since tick
}

// Read returns the frame's intent, given the aim and the newest tick that has been predicted. A tap counts as held
// until a tick has seen it, since a fast screen draws several frames to a tick.
func (r *Reader) Read(keys Keys, aim float64, tick riposte.Tick) Intent {
	if tick != r.tick {
		*r = Reader{tick: tick}
	}
	pressed := func(a action) bool { return slices.ContainsFunc(bindings[a], keys.Pressed) }
	held := func(a action) bool {
		r.tapped[a] = r.tapped[a] || pressed(a)
		return r.tapped[a] || slices.ContainsFunc(bindings[a], keys.Held)
	}
	in := rules.Input{
		Left: held(left), Right: held(right), Jump: held(jump), Crouch: held(crouch), Jet: held(jet), Fire: held(fire),
		Aim: aim, Throw: pressed(throw), Reload: pressed(reload),
	}
	for number := range uint8(len(rules.Weapons)) {
		if keys.Pressed("Digit" + string('1'+rune(number))) {
			in.Choose = number + 1
		}
	}
	return Intent{Input: in, Scores: held(scores), Help: held(help)}
}
