package controls

import "github.com/riposte-net/riposte/geom"

// Devices is what a player has their hands on. Its answers change only between frames.
//
// Keys are named by their place, as a browser names them ("KeyW", "Digit1", "Space", "Enter", "Escape", "ShiftLeft"),
// and the mouse's buttons are "Mouse0" (the left) and "Mouse2" (the right).
type Devices interface {
	// Held reports whether a key is down.
	Held(name string) bool
	// Pressed reports whether a key went down since the last frame, even if it is up again.
	Pressed(name string) bool
	// Pointer returns the mouse's place in the screen's pixels.
	Pointer() (x, y float64)
	// Typed returns the text entered since the last frame, with '\b' for each stroke or repeat of Backspace.
	Typed() string
	// Gamepad returns the state of the gamepad, which is zero if there is none.
	Gamepad() Gamepad
}

// Gamepad is a controller in the W3C's standard mapping.
type Gamepad struct {
	// Left and Right are the sticks, from -1 to 1, with y pointing down.
	Left, Right geom.Vec2
	// Buttons are those that are down, by their standard numbers.
	Buttons [16]bool
}
