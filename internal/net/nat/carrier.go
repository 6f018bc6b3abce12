package nat

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/riposte-net/riposte/internal/net/async"
)

// A carrier is a way to move packets between two ends: bare ICE, pion's data channel, or a browser's. The functions
// newCarrier and suits pick one for the platform.
type carrier interface {
	// start begins the search for a path. It is given the other end's description if that came first.
	start(theirs description) error
	// takeDescription takes the other end's description if start did not.
	takeDescription(theirs description) error
	// addCandidate takes one of the other end's candidates, after their description.
	addCandidate(candidate string)
	// send reports false if there is no path yet. It may block, and has a goroutine to itself.
	send(packet []byte) bool
	close()
}

// carrierEvents is what a carrier tells its call. Any goroutine may use it.
type carrierEvents struct {
	deliver func(packet []byte)
	// ctx ends with the carrier's use, and fail ends it.
	ctx  context.Context
	fail context.CancelCauseFunc
	// changed yields when there is more to signal, and opened when send may have begun to work.
	changed, opened chan struct{}
	path            atomic.Uint32

	mu         sync.Mutex
	ours       description
	candidates candidates
}

func newCarrierEvents(ctx context.Context, deliver func([]byte)) *carrierEvents {
	r := &carrierEvents{deliver: deliver, changed: make(chan struct{}, 1), opened: make(chan struct{}, 1)}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	return r
}

func (r *carrierEvents) describe(ours description) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ours = ours
	async.Notify(r.changed)
}

func (r *carrierEvents) found(candidate string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.candidates.add(candidate) {
		async.Notify(r.changed)
	}
}

func (r *carrierEvents) settle(p Path) { r.path.Store(uint32(p)) }

func (r *carrierEvents) signal() signal {
	r.mu.Lock()
	defer r.mu.Unlock()
	return signal{description: r.ours, Candidates: slices.Clone(r.candidates.lines)}
}
