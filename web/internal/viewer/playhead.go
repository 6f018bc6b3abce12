// Package viewer is the controls of a replay: a playhead, and in a browser the bar and the keys that move it.
package viewer

import (
	"fmt"
	"math"
	"time"
)

// speeds are those on offer.
var speeds = [...]float64{0.1, 0.25, 0.5, 1, 2, 4, 8}

const usualSpeed = 3

// longestFrame keeps a tab that was hidden from skipping what it missed.
const longestFrame = 250 * time.Millisecond

// A Playhead is a moment of a recording, in ticks, and how it moves.
type Playhead struct {
	first, last, rate float64

	at     float64
	speed  int // of speeds
	paused bool
	held   bool // while it is dragged
}

// NewPlayhead returns one that plays from the first tick to the last, at a rate of ticks a second.
func NewPlayhead(first, last, rate float64) *Playhead {
	return &Playhead{first: first, last: last, rate: rate, at: first, speed: usualSpeed}
}

// Advance lets a frame's time pass, and returns the moment to draw. It pauses at the end.
func (p *Playhead) Advance(elapsed time.Duration) float64 {
	if !p.paused && !p.held {
		p.skip(min(elapsed, longestFrame).Seconds() * speeds[p.speed])
		p.paused = p.at == p.last
	}
	return p.at
}

func (p *Playhead) seek(tick float64) { p.at = min(max(tick, p.first), p.last) }

func (p *Playhead) skip(seconds float64) { p.seek(p.at + seconds*p.rate) }

// toggle pauses or plays, and at the end plays again from the start.
func (p *Playhead) toggle() {
	p.paused = !p.paused
	if !p.paused && p.at == p.last {
		p.at = p.first
	}
}

// step pauses on the next whole tick, forward or back.
func (p *Playhead) step(forward bool) {
	p.paused = true
	if forward {
		p.seek(math.Floor(p.at) + 1)
	} else {
		p.seek(math.Ceil(p.at) - 1)
	}
}

func (p *Playhead) setSpeed(index int) { p.speed = min(max(index, 0), len(speeds)-1) }

// clock returns the time of a moment since the start, such as "1:05".
func (p *Playhead) clock(moment float64) string {
	seconds := int((moment - p.first) / p.rate)
	if seconds >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
