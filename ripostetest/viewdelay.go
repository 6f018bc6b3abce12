package ripostetest

import (
	"time"

	"github.com/riposte-net/riposte"
)

// viewDelays measures the time from one player's input to its effect on another's screen. For each tick and viewer it
// takes one other player, in turn, so that the work grows with the players and not with their pairs.
type viewDelays struct {
	players []delayedPlayer
	counts  []int // by millisecond; the last holds all longer ones
	total   int
}

type delayedPlayer struct {
	predicted, shown riposte.Tick
	inputs           [1024]struct {
		tick riposte.Tick
		at   time.Time
	}
}

func newViewDelays(players int) *viewDelays {
	return &viewDelays{players: make([]delayedPlayer, players), counts: make([]int, 60_000)}
}

// frame notes the ticks that a player's frame made inputs up to, and showed the others at.
func (d *viewDelays) frame(player int, now time.Time, predicted, shown riposte.Tick) {
	p := &d.players[player]
	const remembered = riposte.Tick(len(p.inputs))
	if p.predicted == 0 {
		p.predicted, p.shown = predicted, shown
	}
	for ; p.predicted < predicted; p.predicted++ {
		in := &p.inputs[(p.predicted+1)%remembered]
		in.tick, in.at = p.predicted+1, now
	}
	for others := len(d.players) - 1; p.shown < shown && others > 0; p.shown++ {
		tick := p.shown + 1
		other := &d.players[(player+1+int(tick%riposte.Tick(others)))%len(d.players)]
		if in := other.inputs[tick%remembered]; in.tick == tick {
			d.counts[min(max(now.Sub(in.at).Milliseconds(), 0), int64(len(d.counts)-1))]++
			d.total++
		}
	}
}

// percentile returns milliseconds, rounded up, or 0 if there was nobody to see.
func (d *viewDelays) percentile(share float64) float64 {
	seen := 0
	for millis, n := range d.counts {
		seen += n
		if n > 0 && float64(seen) >= share*float64(d.total) {
			return float64(millis + 1)
		}
	}
	return 0
}
