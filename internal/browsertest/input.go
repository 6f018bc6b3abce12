//go:build e2e

package browsertest

import (
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// KeyDown presses a key, named as in KeyboardEvent.code, through the browser's own input pipeline.
func (p *Page) KeyDown(code string) { p.key(input.DispatchKeyEventTypeKeyDown, code) }

// KeyUp releases a key.
func (p *Page) KeyUp(code string) { p.key(input.DispatchKeyEventTypeKeyUp, code) }

// Type types text into whatever has the focus. "\r" is Enter.
func (p *Page) Type(text string) { p.must(chromedp.Do(p.ctx, chromedp.KeyEvent(text))) }

// MouseMove moves the mouse to a point in CSS pixels.
func (p *Page) MouseMove(x, y float64) {
	p.x, p.y = x, y
	p.mouse(input.DispatchMouseEventTypeMouseMoved, input.MouseButtonNone)
}

// MouseDown presses the left button.
func (p *Page) MouseDown() { p.mouse(input.DispatchMouseEventTypeMousePressed, input.MouseButtonLeft) }

// MouseUp releases the left button.
func (p *Page) MouseUp() { p.mouse(input.DispatchMouseEventTypeMouseReleased, input.MouseButtonLeft) }

// RightDown presses the right button.
func (p *Page) RightDown() { p.mouse(input.DispatchMouseEventTypeMousePressed, input.MouseButtonRight) }

// RightUp releases the right button.
func (p *Page) RightUp() { p.mouse(input.DispatchMouseEventTypeMouseReleased, input.MouseButtonRight) }

func (p *Page) key(kind input.DispatchKeyEventType, code string) {
	key := strings.TrimPrefix(strings.TrimPrefix(code, "Key"), "Digit")
	if code == "Space" {
		key = " "
	} else if len(key) == 1 {
		key = strings.ToLower(key)
	}
	event := input.DispatchKeyEventParams{Type: kind, Code: code, Key: key}
	_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, event)
	p.must(err)
}

func (p *Page) mouse(kind input.DispatchMouseEventType, button input.MouseButton) {
	event := input.DispatchMouseEventParams{Type: kind, X: p.x, Y: p.y, Button: button}
	if button != input.MouseButtonNone {
		event.ClickCount = 1
	}
	_, err := chromedp.Call(p.ctx, input.DispatchMouseEvent, event)
	p.must(err)
}
