package controls

import (
	"slices"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

type keyboard struct{ held, pressed []string }

func (k keyboard) Held(name string) bool    { return slices.Contains(k.held, name) }
func (k keyboard) Pressed(name string) bool { return slices.Contains(k.pressed, name) }

func TestATapLastsUntilATickHasSeenIt(t *testing.T) {
	var r Reader
	if !r.Read(keyboard{pressed: []string{"Mouse0"}}, 0, 7).Fire {
		t.Error("a click between two frames was lost")
	}
	if !r.Read(keyboard{}, 0, 7).Fire {
		t.Error("a click was dropped before any tick ran")
	}
	if r.Read(keyboard{}, 0, 8).Fire {
		t.Error("a click outlasted its tick")
	}
}

func TestHoldingAKeyThrowsAndChoosesOnce(t *testing.T) {
	var r Reader
	down := []string{"KeyE", "Digit3", "ArrowLeft"}
	want := rules.Input{Left: true, Aim: 1, Throw: true, Choose: 3}
	if got := r.Read(keyboard{down, down}, 1, 1).Input; got != want {
		t.Errorf("on the press: %+v, want %+v", got, want)
	}
	want = rules.Input{Left: true, Aim: 1}
	if got := r.Read(keyboard{held: down}, 1, 2).Input; got != want {
		t.Errorf("while held: %+v, want %+v", got, want)
	}
}
