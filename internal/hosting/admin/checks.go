package admin

import (
	"fmt"
	"net/http"
	"sync"
)

// checks answer a probe: 200 if all pass, or else 503 and the first reason.
type checks struct {
	mu  sync.Mutex
	all []func() error
}

func (c *checks) add(check func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.all = append(c.all, check)
}

func (c *checks) run() error {
	c.mu.Lock()
	all := c.all
	c.mu.Unlock()
	for _, check := range all {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (c *checks) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	if err := c.run(); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
