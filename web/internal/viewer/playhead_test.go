package viewer

import (
	"testing"
	"time"
)

func TestPlayheadObeysItsControls(t *testing.T) {
	p := NewPlayhead(100, 700, 60)
	for _, c := range []struct {
		what  string
		do    func()
		frame time.Duration
		want  float64
	}{
		{"playing", func() {}, time.Second / 8, 107.5},
		{"a tab that was hidden", func() {}, time.Hour, 122.5},
		{"a step back, which pauses", func() { p.step(false) }, time.Second, 122},
		{"a step forward", func() { p.step(true) }, time.Second, 123},
		{"more than the top speed", func() { p.toggle(); p.setSpeed(99) }, time.Second / 4, 243},
		{"a drag to before the start", func() { p.held = true; p.seek(-5) }, time.Second, 100},
		{"a skip past the end", func() { p.held = false; p.skip(60) }, time.Second, 700},
		{"a seek once it has ended", func() { p.seek(400) }, time.Second, 400},
		{"playing from the end", func() { p.seek(700); p.toggle() }, 0, 100},
	} {
		c.do()
		if got := p.Advance(c.frame); got != c.want {
			t.Fatalf("after %s it is at %v, not %v", c.what, got, c.want)
		}
	}
}

func TestClockCountsFromTheFirstTick(t *testing.T) {
	p := NewPlayhead(100, 1e6, 60)
	for moment, want := range map[float64]string{159: "0:00", 100 + 65*60: "1:05", 100 + 3723*60: "1:02:03"} {
		if got := p.clock(moment); got != want {
			t.Errorf("tick %v reads %s, not %s", moment, got, want)
		}
	}
}
