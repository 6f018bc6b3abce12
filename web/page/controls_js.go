package page

import (
	"slices"
	"strconv"
	"syscall/js"
	"unicode/utf8"

	"github.com/riposte-net/riposte/internal/text"
)

const (
	maxTyped = 4096 // bytes in one frame
	// A notch of the wheel, in each unit that a browser may report.
	notchPixels, notchLines = 100, 3
)

// Controls follows the keyboard, the mouse and a gamepad. Keys are named by their place, as in KeyboardEvent.code
// ("KeyW", "Space", "ArrowLeft"), and buttons as "Mouse0" (the left), "Mouse1" and "Mouse2" (the right).
type Controls struct {
	canvas  js.Value
	held    map[string]bool
	pressed map[string]int // the frame that each last went down in
	x, y    float64        // CSS pixels
	claimed []string
	pads    bool // whether a gamepad has ever shown itself
	recent  recent
}

// recent is what has happened since the last frame.
type recent struct {
	frame   int
	typed   []byte
	notches float64
}

// NewControls starts to listen. From then on the keys that type, Backspace, Tab, the arrows and the right button no
// longer work the browser, and nor do the keys that are claimed, such as "F3".
func NewControls(claimed ...string) *Controls {
	c := &Controls{canvas: Canvas(), held: make(map[string]bool), pressed: make(map[string]int)}
	c.claimed = append([]string{"Backspace", "Tab", "ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"}, claimed...)
	c.x, c.y = c.canvas.Get("clientWidth").Float()/2, c.canvas.Get("clientHeight").Float()/2
	on(window, "keydown", c.keyDown)
	on(window, "keyup", func(e js.Value) { delete(c.held, e.Get("code").String()) })
	on(c.canvas, "mousedown", func(e js.Value) { c.move(e); c.press(button(e)) })
	on(window, "mouseup", func(e js.Value) { delete(c.held, button(e)) })
	on(window, "mousemove", c.move)
	on(window, "wheel", c.turn)
	on(window, "paste", c.paste)
	on(window, "gamepadconnected", func(js.Value) { c.pads = true })
	on(c.canvas, "contextmenu", func(e js.Value) { e.Call("preventDefault") })
	on(window, "blur", func(js.Value) { clear(c.held) }) // the releases will go to another window
	return c
}

// Held reports whether a key or button is down, or was at any time since the last frame.
func (c *Controls) Held(name string) bool { return c.held[name] || c.Pressed(name) }

// Pressed reports whether a key or button went down since the last frame.
func (c *Controls) Pressed(name string) bool {
	frame, ever := c.pressed[name]
	return ever && frame == frames
}

// Typed returns the text that was typed or pasted since the last frame, in the player's own layout, up to 4,096 bytes.
// Backspace is in it as '\b', and no other control character is. Input methods that compose text are not supported.
func (c *Controls) Typed() string { return string(c.sinceFrame().typed) }

// Wheel returns how far the wheel has turned since the last frame, in notches. Scrolling down is positive.
func (c *Controls) Wheel() float64 { return c.sinceFrame().notches }

// Pointer returns the mouse's place in the canvas's pixels, which is the centre until it first moves.
func (c *Controls) Pointer() (x, y float64) {
	ratio := window.Get("devicePixelRatio").Float()
	return c.x * ratio, c.y * ratio
}

func (c *Controls) sinceFrame() *recent {
	if c.recent.frame != frames {
		c.recent = recent{frame: frames}
	}
	return &c.recent
}

func (c *Controls) keyDown(e js.Value) {
	if asking() {
		return
	}
	code, text := e.Get("code").String(), character(e)
	if text != "" || slices.Contains(c.claimed, code) {
		e.Call("preventDefault")
	}
	if !c.held[code] {
		c.press(code)
	}
	c.write(text)
}

// character returns what a key types, if anything. Windows reports AltGr as Ctrl and Alt together.
func character(e js.Value) string {
	key := e.Get("key").String()
	switch shortcut := e.Get("metaKey").Truthy() || e.Get("ctrlKey").Truthy() && !e.Get("altKey").Truthy(); {
	case key == "Backspace":
		return "\b"
	case shortcut || utf8.RuneCountInString(key) != 1:
		return ""
	}
	return key
}

func (c *Controls) paste(e js.Value) {
	if asking() {
		return
	}
	c.write(text.Blank(e.Get("clipboardData").Call("getData", "text/plain").String()))
}

func (c *Controls) write(text string) {
	recent := c.sinceFrame()
	for _, r := range text {
		if len(recent.typed)+utf8.RuneLen(r) > maxTyped {
			return
		}
		recent.typed = utf8.AppendRune(recent.typed, r)
	}
}

func (c *Controls) turn(e js.Value) {
	// Firefox settles on pixels if the distance is read before its unit.
	distance := e.Get("deltaY").Float()
	switch e.Get("deltaMode").Int() {
	case 0:
		distance /= notchPixels
	case 1:
		distance /= notchLines
	}
	c.sinceFrame().notches += distance
}

func (c *Controls) press(name string) { c.held[name], c.pressed[name] = true, frames }

func (c *Controls) move(e js.Value) { c.x, c.y = e.Get("clientX").Float(), e.Get("clientY").Float() }

func button(e js.Value) string { return "Mouse" + strconv.Itoa(e.Get("button").Int()) }
