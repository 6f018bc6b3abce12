// Package async has the two selects that every package with goroutines needs.
package async

import (
	"context"
	"time"
)

// Sleep waits for a time or until ctx ends, and reports whether it waited the whole time.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// Offer sends an item without blocking, and drops it if the channel is full.
func Offer[T any](queue chan<- T, item T) {
	select {
	case queue <- item:
	default:
	}
}

// Notify wakes whoever receives from a channel of capacity one, once for any number of calls.
func Notify(wake chan<- struct{}) { Offer(wake, struct{}{}) }
