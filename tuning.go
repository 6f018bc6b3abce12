package riposte

import (
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte/internal/codec/replica"
)

// tuner fits the match's compression to its traffic. It samples what is sent for a period, has a model fitted to that
// off the tick's path, and adopts the model if it repays what it costs to send. The first period is short, so that a
// match soon leaves the plain code. Later ones notice when the game has changed.
type tuner struct {
	model   *replica.Model
	samples *replica.Samples
	period  time.Duration
	ends    Tick // the sampling; 0 while there is nobody to send to, or a fit is awaited

	state  atomic.Int32
	chore  func()
	fitted *replica.Model
	saved  int64 // bits
}

// The states of a tuner. While it is fitting, the chore alone may touch the samples and the results.
const (
	sampling = iota
	sampled
	fitting
	fitted
)

const (
	firstPeriod, longestPeriod = 2 * time.Second, time.Minute
	// A model is adopted if it saves twice its own size within this time.
	payback = time.Minute
)

func (t *tuner) init(layout replica.Layout) {
	t.samples, t.period = replica.NewSamples(layout), firstPeriod
	t.chore = func() {
		t.fitted, t.saved = t.samples.Fit(t.model)
		t.state.Store(fitted)
	}
}

// Chore returns slow work that the authority would like done, or nil. Ask after each Update, and call the function
// once, on any goroutine. The work is fitting the match's compression to its traffic; a match whose chores are never
// done plays the same, in more bytes. Packages play and ripostetest do them.
func (a *Authority[W, I]) Chore() func() {
	if a.tuner.state.CompareAndSwap(sampled, fitting) {
		return a.tuner.chore
	}
	return nil
}

// tune runs before each snapshot, which goes to some number of clients.
func (t *tuner) tune(h *replica.History, r *rules, tick Tick, clients int) {
	switch state := t.state.Load(); {
	case state == fitted:
		savedInTime := float64(t.saved) / 8 * payback.Seconds() / t.period.Seconds()
		if savedInTime > float64(2*t.fitted.Size()*max(clients, 1)) {
			t.model = t.fitted
		}
		t.period = min(3*t.period, longestPeriod)
		t.state.Store(sampling)
	case state != sampling:
	case t.ends == 0 && clients > 0:
		t.ends = tick + Tick(r.ticks(t.period))
		h.Sample(t.samples)
	case t.ends != 0 && tick >= t.ends:
		t.ends = 0
		h.Sample(nil)
		t.state.Store(sampled)
	}
}
