package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

var errStore = errors.New("the store failed")

// outages keeps the last time at which this lobby could not have recorded a heartbeat: when it started, or when its
// store failed. What it did not hear before then is no fault of a host's.
type outages struct {
	mu   sync.Mutex
	last time.Time
}

// note takes what a Store returned. A caller that went away is no outage.
func (o *outages) note(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.last = time.Now()
	return fmt.Errorf("%w: %w", errStore, err)
}

func (o *outages) latest() time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.last
}
