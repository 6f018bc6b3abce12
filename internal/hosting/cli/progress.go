package cli

import (
	"fmt"
	"io"
	"time"
)

// Progress shows how far a long job is: in place on a terminal, and elsewhere as a line every few seconds.
func (c *Console) Progress(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch since := time.Since(c.reported); {
	case c.reported.IsZero() || c.onlyLog:
	case c.terminal && since > 100*time.Millisecond:
		fmt.Fprintf(c.notes, "\r%-*s", c.width, text)
		c.width = max(c.width, len(text))
	case since > 3*time.Second:
		fmt.Fprintln(c.notes, text)
	default:
		return
	}
	c.reported = time.Now()
}

// EndProgress takes the progress line down.
func (c *Console) EndProgress() { _, _ = c.write(io.Discard, nil) }

// ProgressOf shows how much of some time has passed.
func (c *Console) ProgressOf(verb string, done, whole time.Duration) {
	done = min(done, whole)
	c.Progress(fmt.Sprintf("%s %v of %v (%.0f%%)", verb, done.Round(time.Second), whole, 100*done.Seconds()/whole.Seconds()))
}

// CountTime shows a wait in real time going by, until stop is called. A log has no need of that, so it takes a terminal.
func (c *Console) CountTime(verb string, whole time.Duration) (stop func()) {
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
				c.ProgressOf(verb, time.Since(began), whole)
			}
		}
	}()
	return func() { done <- struct{}{} }
}
