// Package output lets a program write its log without ever waiting for whoever reads it.
package output

import (
	"bytes"
	"io"
	"sync"
	"time"
)

const (
	// maxQueued is how far a reader may fall behind, in bytes.
	maxQueued = 1 << 20
	// flushTimeout is how long a program that is ending waits for a reader.
	flushTimeout = 2 * time.Second
)

// A Queue passes writes on in order, from a goroutine that lives while there are any. Any goroutine may use it.
type Queue struct {
	to        io.Writer
	onDropped func(lines int)

	mu      sync.Mutex
	pending [][]byte
	size    int
	dropped int
	idle    chan struct{} // closed when the goroutine ends, and nil while there is none
}

// NewQueue returns a queue for a writer. Once that has caught up, onDropped is told how many lines were lost, to a full
// queue or to failed writes. It may write to the queue.
func NewQueue(to io.Writer, onDropped func(lines int)) *Queue {
	return &Queue{to: to, onDropped: onDropped}
}

// Write queues all of p, or drops it. It neither waits nor fails.
func (q *Queue) Write(p []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.size > 0 && q.size+len(p) > maxQueued {
		q.dropped += lines(p)
		return len(p), nil
	}
	q.pending, q.size = append(q.pending, bytes.Clone(p)), q.size+len(p)
	if q.idle == nil {
		q.idle = make(chan struct{})
		go q.drain()
	}
	return len(p), nil
}

// Wait returns once all that is queued has been written, however long that takes.
func (q *Queue) Wait() { q.wait(nil) }

// Flush is Wait for at most two seconds.
func (q *Queue) Flush() { q.wait(time.After(flushTimeout)) }

func (q *Queue) wait(timeout <-chan time.Time) {
	q.mu.Lock()
	idle := q.idle
	q.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-timeout:
		}
	}
}

func (q *Queue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.pending) > 0 {
		p := q.pending[0]
		q.pending[0], q.pending = nil, q.pending[1:]
		q.mu.Unlock()
		_, err := q.to.Write(p)
		q.mu.Lock()
		q.size -= len(p)
		if err != nil {
			q.dropped += lines(p)
		} else if n := q.dropped; n > 0 && len(q.pending) == 0 {
			q.dropped = 0
			q.mu.Unlock()
			q.onDropped(n)
			q.mu.Lock()
		}
	}
	close(q.idle)
	q.idle = nil
}

func lines(p []byte) int { return bytes.Count(p, []byte("\n")) }
