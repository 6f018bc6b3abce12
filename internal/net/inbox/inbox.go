// Package inbox hands packets from any goroutine to the one that owns a link, dropping those that do not fit.
package inbox

import (
	"sync"

	"github.com/riposte-net/riposte/internal/net/async"
	"github.com/riposte-net/riposte/transport"
)

// An Inbox is a bounded queue of packets. Once it has grown to its traffic it allocates nothing.
type Inbox struct {
	limit int
	ready chan struct{}

	mu      sync.Mutex
	filling []transport.Packet

	// spare belongs to the reader, so that writers never wait for a delivery.
	spare []transport.Packet
}

// New returns an inbox that holds up to limit packets.
func New(limit int) *Inbox {
	return &Inbox{limit: limit, ready: make(chan struct{}, 1)}
}

// Put copies p into the queue, unless the queue is full.
func (in *Inbox) Put(p transport.Packet) {
	in.mu.Lock()
	defer in.mu.Unlock()
	n := len(in.filling)
	if n == in.limit {
		return
	}
	var room []byte
	if n < cap(in.filling) {
		room = in.filling[:n+1][n].Data[:0]
	}
	p.Data = append(room, p.Data...)
	in.filling = append(in.filling, p)
	async.Notify(in.ready)
}

// Drain lends deliver the queued packets, oldest first. One goroutine drains at a time.
func (in *Inbox) Drain(deliver func(transport.Packet)) {
	in.mu.Lock()
	in.filling, in.spare = in.spare[:0], in.filling
	select {
	case <-in.ready:
	default:
	}
	in.mu.Unlock()
	for _, p := range in.spare {
		deliver(p)
	}
}

// Ready yields once when there are packets to drain.
func (in *Inbox) Ready() <-chan struct{} { return in.ready }
