package controls_test

import (
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/games/soldier/internal/controls/controlstest"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

type desk struct {
	controlstest.Hands
	reader *controls.Reader
}

func newDesk() *desk {
	d := new(desk)
	d.reader = controls.NewReader(&d.Hands)
	return d
}

func (d *desk) frame(tick riposte.Tick) rules.Input {
	defer d.EndFrame()
	d.reader.Poll()
	return d.reader.Soldier(tick)
}

func TestATapLastsUntilATickHasSeenIt(t *testing.T) {
	d := newDesk()
	d.Tap("Mouse0")
	if !d.frame(7).Fire {
		t.Error("a click between two frames was lost")
	}
	if !d.frame(7).Fire {
		t.Error("a click was dropped before any tick ran")
	}
	if d.frame(8).Fire {
		t.Error("a click outlasted its tick")
	}
}

func TestHoldingAKeyActsOnceUnlessItIsForHolding(t *testing.T) {
	d := newDesk()
	d.Hold("KeyE", "Digit0", "ArrowLeft", "KeyX", "ShiftLeft", "KeyQ", "KeyR")
	want := rules.Input{
		Left: true, Throw: true, Prone: true, Roll: true, Swap: true, Reload: true, Choose: uint8(rules.Knife) + 1,
	}
	if got := d.frame(1); got != want {
		t.Errorf("on the press: %+v, want %+v", got, want)
	}
	if got, want := d.frame(2), (rules.Input{Left: true}); got != want {
		t.Errorf("while held: %+v, want %+v", got, want)
	}
}

func TestAStickRunsAtALightPushAndJumpsOnlyAtAFirmOne(t *testing.T) {
	for stick, want := range map[geom.Vec2]rules.Input{
		{X: 0.2, Y: -0.2}:   {},
		{X: 0.85, Y: -0.5}:  {Right: true},
		{X: -0.6, Y: -0.79}: {Left: true, Jump: true},
		{Y: 1}:              {Crouch: true},
	} {
		d := newDesk()
		d.Pad.Left = stick
		if got := d.frame(1); got != want {
			t.Errorf("at %v: %+v, want %+v", stick, got, want)
		}
	}
}

func TestHintsNameTheDeviceThatWasUsedLast(t *testing.T) {
	d := newDesk()
	d.Pad.Right = geom.V2(0, -0.5)
	d.frame(1)
	d.Pad.Right = geom.V2(0.1, 0.1) // drift
	d.frame(2)
	if name, aim := d.reader.Name(controls.Fire), d.reader.Stick(); name != "RT" || aim != geom.V2(0, -1) {
		t.Errorf("after the stick was let go, fire is %q and the aim %v", name, aim)
	}
	d.Mouse.X++
	d.frame(3)
	if d.reader.Name(controls.Fire) != "Click" {
		t.Errorf("after the mouse moved, fire is %q", d.reader.Name(controls.Fire))
	}
}
