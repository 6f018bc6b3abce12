package riposte

import (
	"math"
	"slices"
	"time"
	"unsafe"

	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// predictor runs a player's own rows, and those of shared tables, ahead of the authority.
type predictor[W, I any] struct {
	// Either may be nil.
	predict func(*Prediction[W], I)
	advance func(*Prediction[W])
	active  bool

	lagLimit Lag
	world    *instance[W]
	me       PlayerID
	dice     uint64
	inputs   *input.Outbox
	queue    *events.Queue
	shown    *world // the view's, in which predicted events fire

	confirmed int64 // the snapshot that the prediction starts from
	baseline  baseline
	present   store.Frame // the player's rows at the newest input's tick
	other     store.Frame // scratch
	fade      store.Fade
	trail     *store.Trail

	context Prediction[W]
	input   I
}

// fadeHalfLife hides most of a correction within a quarter of a second.
const fadeHalfLife = 70 * time.Millisecond

// run predicts one tick, and leaves the player's rows in a frame.
func (p *predictor[W, I]) run(in *input.Input, into *store.Frame) {
	w := p.world
	empty(w.events)
	if !p.active {
		return
	}
	// Predict may count on the player's rows in the PerPlayer tables, whatever a server has sent.
	if p.predict != nil && !slices.ContainsFunc(w.seated, func(t *store.Table) bool { return ofPlayer(t, p.me) == nil }) {
		w.rules.input.Unpack(unsafe.Pointer(&p.input), in.Row)
		p.predict(p.context.begin(w, p.dice, p.me, Tick(in.Tick), w.rules.lagOf(in, p.lagLimit)), p.input)
	}
	if p.advance != nil {
		p.advance(p.context.begin(w, p.dice, 0, Tick(in.Tick), 0))
	}
	p.capture(into)
}

// setActive turns prediction on or off. It starts afresh, with nothing to correct.
func (p *predictor[W, I]) setActive(wanted bool) {
	if active := wanted && (p.predict != nil || p.advance != nil); active != p.active {
		p.active, p.confirmed, p.present, p.fade = active, 0, store.Frame{}, store.Fade{}
	}
}

func (p *predictor[W, I]) capture(into *store.Frame) {
	into.Capture(p.world.tables, uint32(p.me), p.world.mistakes.clamped)
}

// step predicts the tick after the present, for the first time or again.
func (p *predictor[W, I]) step(in *input.Input, replayed bool) {
	p.run(in, &p.present)
	p.predictEvents(in.Tick, replayed)
	p.trail.Keep(in.Tick, &p.present)
}

// rewind takes back the ticks after one. The next reconcile makes the rows agree.
func (p *predictor[W, I]) rewind(tick int64) {
	p.inputs.Rewind(tick)
	p.confirmed = 0
}

// reconcile starts again from a snapshot, replays the inputs since, and reports what that corrected.
//
// It replays even when the player's own rows were as predicted, because Predict may read any row.
func (p *predictor[W, I]) reconcile(received *replica.Receiver, tick int64, why *tracer) (v verdict) {
	since := p.confirmed
	if tick == since {
		return v
	}
	p.confirmed = tick
	overtaken := tick > p.inputs.Tick()
	if overtaken {
		p.inputs.Restart(tick)
	}
	if !p.active {
		return v
	}
	if overtaken {
		p.baseline.tick = 0
	}
	p.rebase(received, since, tick)
	p.present, p.other = p.other, p.present
	p.capture(&p.present)
	v.wrong = since != 0 && p.trail.Missed(tick, &p.present)
	v.explained = p.explain(why, since, tick)
	p.queue.Replay(tick)
	for next := tick + 1; next <= p.inputs.Tick(); next++ {
		p.step(p.inputs.At(next), true)
	}
	if !overtaken {
		p.fade.Add(p.world.tables, &p.other, &p.present)
		v.wrong = v.wrong || p.trail.Changed(&p.other, &p.present)
		v.moved = v.wrong && p.trail.Moved(&p.other, &p.present)
	}
	return v
}

func (p *predictor[W, I]) predicts(t *store.Table, row replica.Identity) bool {
	return p.active && t.PredictedBy(uint32(p.me), row)
}

// drawOwn loads the player's rows into the view, a share of the way into the next tick.
//
// That tick is predicted with the controls as they stand, and then undone. Blending the last two ticks instead would
// leave a key press unseen until the next tick, which on a fast screen is several frames.
func (p *predictor[W, I]) drawOwn(view *world, share float64, elapsed time.Duration) {
	p.run(p.inputs.Pending(), &p.other)
	p.present.Restore(p.world.tables, uint32(p.me))
	p.fade.Shrink(geom.Exp(-math.Ln2 * float64(elapsed) / float64(fadeHalfLife)))
	p.present.Draw(view.tables, &p.other, share, &p.fade, view.values)
}
