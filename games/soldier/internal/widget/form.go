package widget

import (
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// Gesture is what the player does to a form in one frame.
type Gesture struct {
	Pointer            geom.Vec2 // in points
	Moved, Click, Held bool      // of the pointer and its button
	// Across and Down are -1, 0 or 1, from the arrow keys or the direction pad.
	Across, Down int
	// Accept presses the button that has the focus.
	Accept bool
}

// Form is a set of controls that are drawn anew each frame, between Begin and End, and known by their order. Each
// call both draws a control and says what was done to it. The focus starts on the first.
type Form struct {
	sheet    *Sheet
	gesture  Gesture
	places   []Rect
	focus    int
	dragging bool // the control that has the focus
	used     bool
}

// Begin starts a frame.
func (f *Form) Begin(s *Sheet, g Gesture) {
	f.sheet, f.gesture, f.places, f.used = s, g, f.places[:0], false
	f.dragging = f.dragging && g.Held
}

// End moves the focus to the nearest control in the gesture's direction, and reports whether any control was used.
func (f *Form) End() (used bool) {
	if f.focus >= len(f.places) {
		f.focus = 0
		return f.used
	}
	from, best := f.places[f.focus].Centre(), math.Inf(1)
	way := geom.V2(float64(f.gesture.Across), float64(f.gesture.Down))
	for i, place := range f.places {
		to := place.Centre().Sub(from)
		along, aside := to.Dot(way), math.Abs(to.X*way.Y-to.Y*way.X)
		inRow := way.Y != 0 || aside < place.H/2
		if cost := along + aside/8; along > 1 && inRow && cost < best {
			f.focus, best = i, cost
		}
	}
	return f.used
}

// Dragging reports whether the pointer has hold of a control.
func (f *Form) Dragging() bool { return f.dragging }

func (f *Form) add(r Rect) (focused, clicked bool) {
	g, over := f.gesture, r.Has(f.gesture.Pointer)
	if over && (g.Moved || g.Click) && !f.dragging {
		f.focus, f.dragging = len(f.places), g.Click
	}
	f.places = append(f.places, r)
	return f.focus == len(f.places)-1, over && g.Click
}

// across takes the gesture's sideways step, so that it does not move the focus too.
func (f *Form) across(focused bool) (step int) {
	if focused {
		step, f.gesture.Across = f.gesture.Across, 0
	}
	return step
}

// Tile is a button whose face the caller draws.
func (f *Form) Tile(r Rect, c color.NRGBA) (pressed, focused bool) {
	focused, clicked := f.add(r)
	if focused {
		f.sheet.Plate(r.Inset(-2), Bright)
		c = paint.Mix(c, paint.White, 0.08)
	}
	f.sheet.Plate(r, c)
	pressed = clicked || focused && f.gesture.Accept
	f.used = f.used || pressed
	return pressed, focused
}

// Button reports whether it was pressed.
func (f *Form) Button(r Rect, label string, c color.NRGBA) bool {
	pressed, _ := f.Tile(r, c)
	f.sheet.TextIn(r.Inset(6), label, min(r.H*0.42, 22), Bright, paint.Centre)
	return pressed
}

// Choice is a row of options. It returns the one that is now chosen, which is the one given, or -1 for none, until the
// player picks another.
func (f *Form) Choice(r Rect, chosen int, options ...string) int {
	focused, clicked := f.add(r)
	now := chosen
	if step := f.across(focused); step != 0 {
		now = min(max(chosen+step, 0), len(options)-1)
	}
	if clicked {
		now = int((f.gesture.Pointer.X - r.X) / r.W * float64(len(options)))
	}
	f.sheet.Plate(r, groove(focused))
	for i, option := range options {
		cell, ink := r.Column(i, len(options), 0).Inset(2), Dim
		if i == now {
			ink = Bright
			f.sheet.Plate(cell, Accent)
		}
		f.sheet.TextIn(cell.Inset(2), option, 12, ink, paint.Centre)
	}
	f.used = f.used || now != chosen
	return now
}

// Slider returns a value from 0 to most, in whole steps.
func (f *Form) Slider(r Rect, value, most, step int) int {
	const knob = 12
	focused, _ := f.add(r)
	track := R(r.X+knob/2, r.Y+r.H/2-2, r.W-knob, 4)
	value += step * f.across(focused)
	if focused && f.dragging {
		value = step * int(math.Round((f.gesture.Pointer.X-track.X)/track.W*float64(most/step)))
	}
	value = min(max(value, 0), most)
	share, ink := float64(value)/float64(most), Bright
	if focused {
		ink = Gold
	}
	f.sheet.Bar(track, share, Accent, groove(focused))
	f.sheet.Plate(R(r.X+track.W*share, track.Y-6, knob, 16), ink)
	return value
}

func groove(focused bool) color.NRGBA {
	if focused {
		return paint.Fade(paint.White, 0.24)
	}
	return Groove
}
