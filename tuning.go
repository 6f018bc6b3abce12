package riposte

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte/internal/codec/replica"
)

// tuner fits the match's compression to its traffic: one model of the public data, which all share, and for each viewer
// one of the private data that they are sent. See replica.Samples for why. Models take turns to be fitted, off the
// tick's path, in an order that depends only on when players joined.
type tuner struct {
	rules   *rules
	shared  fitter
	viewers []*viewerFitter // in the order in which they joined
	bySeat  []*viewerFitter
	turns   allowance

	state atomic.Int32
	busy  *fitter // whose turn it is
	chore func()
}

// The states of a tuner. While it is fitting, the chore alone may touch the busy fitter's samples and results.
const (
	idle = iota
	offering
	fitting
	fitted
)

// A fitter keeps one model in step with the game. It samples for a period, has a model fitted to that, and adopts the
// model if it repays what it costs to send. The first period is short, so that a match soon leaves the plain code. Later
// ones notice when the game has changed.
type fitter struct {
	model           *replica.Model
	samples         *replica.Samples // nil if there is nothing to fit
	period, longest time.Duration
	began, ends     Tick

	fitted *replica.Model
	saved  int64 // bits
}

type viewerFitter struct {
	fitter
	id PlayerID
	// roundTrip is in ticks, from before the first snapshot. Later the size of the player's secrets has a part in it.
	roundTrip int64
}

const (
	firstPeriod = 2 * time.Second
	// There are many private models, so each is fitted less often than the shared one.
	longestShared, longestPrivate = time.Minute, 8 * time.Minute
	// A model is adopted if it saves twice its own size within this time.
	payback = time.Minute

	// However many viewers there are, only so many private models are fitted: a second, and in a burst.
	fitRate, fitBurst = 4, 64
)

func (t *tuner) init(r *rules) {
	t.rules, t.bySeat = r, make([]*viewerFitter, r.maxSeats)
	t.shared = fitter{samples: replica.NewSharedSamples(r.layout), period: firstPeriod, longest: longestShared}
	t.chore = func() {
		f := t.busy
		f.fitted, f.saved = f.samples.Fit(f.model)
		t.state.Store(fitted)
	}
}

// Chore returns slow work that the authority would like done, or nil. Ask after each Update, and call the function
// once, on any goroutine. The work is fitting the match's compression to its traffic; a match whose chores are never
// done plays the same, in more bytes. Packages play and ripostetest do them.
func (a *Authority[W, I]) Chore() func() {
	if a.tuner.state.CompareAndSwap(offering, fitting) {
		return a.tuner.chore
	}
	return nil
}

// tune runs before each snapshot.
func (a *Authority[W, I]) tune() {
	t, interval := &a.tuner, a.rules.interval
	t.viewers = slices.DeleteFunc(t.viewers, func(v *viewerFitter) bool { return a.seatOf(v.id) == nil })
	if t.state.Load() == fitted {
		t.busy.conclude(a.rules, a.tick)
		t.busy = nil
		t.state.Store(idle)
	}
	if len(t.viewers) == 0 {
		t.shared.begin(a.rules, a.tick)
		return
	}
	if samples := t.samplesOf(&t.shared); samples != nil {
		v := t.viewers[int64(a.tick)/interval%int64(len(t.viewers))]
		a.history.SampleShared(samples, int64(a.tick), interval, v.roundTrip)
	}
	if t.busy == nil {
		t.offer(a.tick)
	}
}

// offer makes a chore of the shared model if that is due, or else of the private one that has been due for longest.
func (t *tuner) offer(tick Tick) {
	next := &t.shared
	if tick < next.ends {
		for _, v := range t.viewers {
			if v.samples != nil && v.ends < next.ends {
				next = &v.fitter
			}
		}
		now := time.Time{}.Add(t.rules.duration(float64(tick)))
		if tick < next.ends || !t.turns.take(now, 1, fitRate, fitBurst) {
			return
		}
	}
	t.busy = next
	t.state.Store(offering)
}

// viewer returns a player's fitter, which lasts as long as their seat.
func (t *tuner) viewer(p *peer, tick Tick) *viewerFitter {
	r, v := t.rules, t.bySeat[p.id.Seat()]
	if v != nil && v.id == p.id {
		return v
	}
	v = &viewerFitter{id: p.id, roundTrip: int64(r.ticks(p.conn.Stats().RTT))}
	if r.layout.HasPrivateForms() {
		v.fitter = fitter{samples: replica.NewPrivateSamples(r.layout, r.maxSeats), period: firstPeriod, longest: longestPrivate}
		v.begin(r, tick)
	}
	t.bySeat[p.id.Seat()], t.viewers = v, append(t.viewers, v)
	return v
}

// samplesOf returns the samples that a fitter is collecting, or nil.
func (t *tuner) samplesOf(f *fitter) *replica.Samples {
	if f == t.busy {
		return nil
	}
	return f.samples
}

func (f *fitter) begin(r *rules, tick Tick) { f.began, f.ends = tick, tick+Tick(r.ticks(f.period)) }

func (f *fitter) conclude(r *rules, tick Tick) {
	savedInTime := float64(f.saved) / 8 * r.ticks(payback) / float64(max(tick-f.began, 1))
	if savedInTime > float64(2*f.fitted.Size()) {
		f.model = f.fitted
	}
	f.fitted, f.period = nil, min(3*f.period, f.longest)
	f.begin(r, tick)
}
