package window

import (
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/geom"
)

// Ebitengine reports no repeats of a held key, so Backspace has its own.
const repeatDelay, repeatInterval = 400 * time.Millisecond, 35 * time.Millisecond

var mouseButtons = map[string]ebiten.MouseButton{
	"Mouse0": ebiten.MouseButtonLeft, "Mouse1": ebiten.MouseButtonMiddle, "Mouse2": ebiten.MouseButtonRight,
}

// devices are [controls.Devices] as they were at the last poll.
type devices struct {
	held, before map[string]bool
	typed        string
	nextRepeat   time.Time
	gamepad      controls.Gamepad
}

func newDevices() *devices { return &devices{held: map[string]bool{}, before: map[string]bool{}} }

func (d *devices) Held(name string) bool     { return d.held[name] }
func (d *devices) Pressed(name string) bool  { return d.held[name] && !d.before[name] }
func (d *devices) Typed() string             { return d.typed }
func (d *devices) Gamepad() controls.Gamepad { return d.gamepad }

func (d *devices) Pointer() (x, y float64) {
	column, row := ebiten.CursorPosition()
	return float64(column), float64(row)
}

// poll reads the devices for a frame. Ebitengine reports a tap between two frames as held for one.
func (d *devices) poll(now time.Time) {
	d.held, d.before = d.before, d.held
	clear(d.held)
	for _, key := range inpututil.AppendPressedKeys(nil) {
		d.held[keyName(key)] = true
	}
	for name, button := range mouseButtons {
		d.held[name] = ebiten.IsMouseButtonPressed(button)
	}
	d.typed = string(ebiten.AppendInputChars(nil)) + strings.Repeat("\b", d.backspaces(now))
	d.gamepad = readGamepad()
}

// keyName returns a browser's name for a key, which is Ebitengine's but for the letters.
func keyName(key ebiten.Key) string {
	if name := key.String(); len(name) != 1 {
		return name
	}
	return "Key" + key.String()
}

func (d *devices) backspaces(now time.Time) int {
	switch {
	case d.Pressed("Backspace"):
		d.nextRepeat = now.Add(repeatDelay)
	case d.Held("Backspace") && now.After(d.nextRepeat):
		d.nextRepeat = now.Add(repeatInterval)
	default:
		return 0
	}
	return 1
}

// readGamepad returns the first gamepad with a standard layout, whose buttons Ebitengine numbers as the W3C does.
func readGamepad() (pad controls.Gamepad) {
	if !ebiten.IsFocused() { // it may be playing in another window
		return pad
	}
	for _, id := range ebiten.AppendGamepadIDs(nil) {
		if !ebiten.IsStandardGamepadLayoutAvailable(id) {
			continue
		}
		stick := func(x, y ebiten.StandardGamepadAxis) geom.Vec2 {
			return geom.V2(ebiten.StandardGamepadAxisValue(id, x), ebiten.StandardGamepadAxisValue(id, y))
		}
		pad.Left = stick(ebiten.StandardGamepadAxisLeftStickHorizontal, ebiten.StandardGamepadAxisLeftStickVertical)
		pad.Right = stick(ebiten.StandardGamepadAxisRightStickHorizontal, ebiten.StandardGamepadAxisRightStickVertical)
		for i := range pad.Buttons {
			pad.Buttons[i] = ebiten.IsStandardGamepadButtonPressed(id, ebiten.StandardGamepadButton(i))
		}
		break
	}
	return pad
}
