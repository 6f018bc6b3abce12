package page

import (
	"strconv"
	"strings"
	"syscall/js"
)

// frames counts the frames that Run has finished. Events come between frames, and belong to the next.
var frames int

// Controls follows the keyboard and the mouse. Keys are named by their place, as in KeyboardEvent.code ("KeyW",
// "Space", "ArrowLeft"), and buttons as "Mouse0" (the left), "Mouse1" and "Mouse2" (the right).
type Controls struct {
	canvas  js.Value
	held    map[string]bool
	pressed map[string]int // the frame that each last went down in
	x, y    float64        // CSS pixels
}

// NewControls starts to listen. From then on Tab, Space, the arrows and the right button no longer work the browser.
func NewControls() *Controls {
	c := &Controls{canvas: Canvas(), held: make(map[string]bool), pressed: make(map[string]int)}
	c.x, c.y = c.canvas.Get("clientWidth").Float()/2, c.canvas.Get("clientHeight").Float()/2
	on(window, "keydown", c.keyDown)
	on(window, "keyup", func(e js.Value) { delete(c.held, e.Get("code").String()) })
	on(c.canvas, "mousedown", func(e js.Value) { c.move(e); c.press(button(e)) })
	on(window, "mouseup", func(e js.Value) { delete(c.held, button(e)) })
	on(window, "mousemove", c.move)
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

// Pointer returns the mouse's place in the canvas's pixels, which is the centre until it first moves.
func (c *Controls) Pointer() (x, y float64) {
	ratio := window.Get("devicePixelRatio").Float()
	return c.x * ratio, c.y * ratio
}

func (c *Controls) keyDown(e js.Value) {
	if !element("notice").Get("hidden").Bool() {
		return // the keys belong to the notice's form
	}
	code := e.Get("code").String()
	if code == "Tab" || code == "Space" || strings.HasPrefix(code, "Arrow") {
		e.Call("preventDefault")
	}
	if !c.held[code] {
		c.press(code)
	}
}

func (c *Controls) press(name string) { c.held[name], c.pressed[name] = true, frames }

func (c *Controls) move(e js.Value) { c.x, c.y = e.Get("clientX").Float(), e.Get("clientY").Float() }

func button(e js.Value) string { return "Mouse" + strconv.Itoa(e.Get("button").Int()) }
