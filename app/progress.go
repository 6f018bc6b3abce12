package app

import (
	"fmt"
	"time"
)

// share words how much of some time has passed.
func share(verb string, done, whole time.Duration) string {
	done = min(done, whole)
	return fmt.Sprintf("%s %v of %v (%.0f%%)", verb, done.Round(time.Second), whole, 100*done.Seconds()/whole.Seconds())
}

// countTime shows a wait in real time going by, until stop is called. A log has no need of that, so it takes a terminal.
func (c *console) countTime(verb string, whole time.Duration) (stop func()) {
	if !c.terminal {
		return func() {}
	}
	began, ticker, done := time.Now(), time.NewTicker(time.Second), make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				c.progress(share(verb, time.Since(began), whole))
			}
		}
	}()
	return func() { done <- struct{}{} }
}
