// Package controlstest is devices that a test works.
package controlstest

import (
	"slices"

	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/geom"
)

// Hands is [controls.Devices]. Its zero value touches nothing.
type Hands struct {
	Mouse geom.Vec2
	Pad   controls.Gamepad
	// Text is typed in the next frame.
	Text string

	held, pressed []string
}

// Tap presses keys and lets them go before the next frame.
func (h *Hands) Tap(keys ...string) { h.pressed = append(h.pressed, keys...) }

// Hold presses keys until Release.
func (h *Hands) Hold(keys ...string) {
	h.Tap(keys...)
	h.held = append(h.held, keys...)
}

// Release lets go of every key.
func (h *Hands) Release() { h.held = nil }

// EndFrame forgets what lasts for one frame.
func (h *Hands) EndFrame() { h.pressed, h.Text = nil, "" }

// Held implements [controls.Devices].
func (h *Hands) Held(name string) bool { return slices.Contains(h.held, name) }

// Pressed implements [controls.Devices].
func (h *Hands) Pressed(name string) bool { return slices.Contains(h.pressed, name) }

// Pointer implements [controls.Devices].
func (h *Hands) Pointer() (x, y float64) { return h.Mouse.X, h.Mouse.Y }

// Typed implements [controls.Devices].
func (h *Hands) Typed() string { return h.Text }

// Gamepad implements [controls.Devices].
func (h *Hands) Gamepad() controls.Gamepad { return h.Pad }
