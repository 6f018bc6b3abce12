package nat

import (
	"bytes"
	"time"

	"github.com/riposte-net/riposte/transport"
)

const (
	// maxEarly is how many packets are kept for the moment that there is a path, so that a handshake need not wait for
	// its next retry. They are the newest.
	maxEarly = 4
	// earlyPoll is how often they are tried, for pion does not say when its first check has succeeded.
	earlyPoll = 4 * time.Millisecond
	// drainTimeout is how long Close waits for queued packets to be handed over, and linger how long a carrier then has
	// to send them.
	drainTimeout, linger = 100 * time.Millisecond, 100 * time.Millisecond
)

// write moves the call's packets to a carrier, and closes that after the last. A match's goroutine must not do so
// itself: a write through a relay can wait a round trip for its permission.
func (c *call) write(a *attempt) {
	var early [][]byte
	send := func(p transport.Packet) {
		if a.send(p.Data) {
			c.connected.Store(true)
		} else {
			early = append(early[max(0, len(early)+1-maxEarly):], bytes.Clone(p.Data))
		}
	}
	for a.ctx.Err() == nil {
		var poll <-chan time.Time
		if len(early) > 0 {
			poll = time.After(earlyPoll)
		}
		select {
		case <-c.unsent.Ready():
		case <-a.opened:
			c.connected.Store(true)
		case <-poll:
		case <-a.ctx.Done():
		}
		for len(early) > 0 && a.send(early[0]) {
			c.connected.Store(true)
			early = early[1:]
		}
		c.unsent.Drain(send)
	}
	c.unsent.Drain(send)
	for _, packet := range early { // for the carrier that follows, if any
		c.unsent.Put(transport.Packet{Data: packet})
	}
	close(a.written)
	time.Sleep(linger)
	a.close()
}

// hangUp ends calls, and waits a moment for the packets that they still hold: a close frame may be among them.
func hangUp(calls ...*call) {
	for _, c := range calls {
		c.end(errHungUp)
	}
	late := time.After(drainTimeout)
	for _, c := range calls {
		if a := c.current.Load(); a != nil {
			select {
			case <-a.written:
			case <-late:
				return
			}
		}
	}
}
