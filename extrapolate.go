package riposte

import (
	"math"
	"time"
	"unsafe"

	"github.com/riposte-net/riposte/internal/engine/store"
)

// Drawing is a client's choice of how its view hides the latency. It may change at any time, and lag compensation
// follows it. A change of Extrapolate is eased in over twice Game.MaxExtrapolation.
type Drawing struct {
	// Extrapolate draws the others ahead, where they probably are by the time of the player's own tick, and not
	// where they surely were. It applies to the tables that Game.Configure has called Extrapolate on.
	Extrapolate bool
	// NoPrediction draws the player's own rows like the others', a round trip late, to show what prediction is for.
	NoPrediction bool
}

// Extrapolate lets clients draw the table's rows ahead; see [Drawing]. The rule moves a row on by some ticks, which may
// be a fraction, and only what it does to Lerp fields shows. If it is nil, those fields go on as they were going.
//
// The authority runs the rule too, to work out what a client drew. So it may use only the row and the level, must give
// the same bits on every processor, and should be cheap. Call Extrapolate from Game.Configure.
func (t *Table[T]) Extrapolate(rule func(row *T, ticks float64)) { t.rows.extrapolate(rule) }

// Extrapolate lets clients draw the other players' rows ahead. See [Table.Extrapolate].
func (p *PerPlayer[T]) Extrapolate(rule func(row *T, ticks float64)) { p.rows.extrapolate(rule) }

func (r *rows[T]) extrapolate(rule func(*T, float64)) {
	if !r.world.configurable(r.table.Name) {
		return
	}
	r.table.Extrapolated = true
	if rule != nil {
		r.table.Rule = func(values []int64, ticks float64) {
			r.table.Unpack(unsafe.Pointer(&r.spare), values)
			rule(&r.spare, ticks)
			r.table.Pack(values, unsafe.Pointer(&r.spare)) // a guess may leave the range, and is clamped
		}
	}
}

// easeTime is how long a snapshot's news takes to show in full in an extrapolated row.
const easeTime = 100 * time.Millisecond

// drawRow fills values with a row as it is drawn at a moment and some ticks ahead, and reports whether it is there.
func (w *world) drawRow(t *store.Table, values []int64, moment, ticks float64, at func([]int64, float64) bool) bool {
	found := at(values, moment)
	if found {
		w.drawAhead(t, values, moment, ticks, at)
	}
	return found
}

// drawAhead moves the Lerp columns of a row that was drawn at a moment on by some ticks. The function at draws the same
// row at other moments.
//
// The result is a moving average of the guesses from the last few snapshots, so the truth is eased in as it arrives.
// Easing toward it frame by frame would look the same, but would depend on frames that the authority knows nothing of.
func (w *world) drawAhead(t *store.Table, values []int64, moment, ticks float64, at func([]int64, float64) bool) {
	if ticks == 0 || !t.Extrapolated {
		return
	}
	interval, n := float64(w.rules.interval), len(values)
	guess, mean, earlier := w.guesses[:n], w.guesses[n:2*n], w.guesses[2*n:3*n]
	last, share := math.Modf(moment / interval)
	total := 0.0
	for age := range w.rules.easing + 1 {
		weight, from := 1.0, float64((last+1-float64(age))*interval)
		switch age {
		case 0:
			weight = share
		case w.rules.easing:
			weight = 1 - share
		}
		if weight == 0 || !at(guess, from) || t.Teleported(values, guess) {
			continue
		}
		if span := max(moment+ticks-from, 0); t.Rule != nil {
			t.Rule(guess, span)
		} else if at(earlier, from-interval) {
			t.Blend(guess, earlier, -span/interval)
		}
		total += weight
		if total == weight {
			copy(mean, guess)
		}
		t.Blend(mean, guess, weight/total)
	}
	if total > 0 {
		// Even at no distance ahead the guesses differ from the row, so a switch of drawing brings them in by degrees.
		t.Blend(values, mean, min(ticks/interval, 1))
	}
}
