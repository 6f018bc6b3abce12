package recording

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"
)

const (
	// maxQueued is how far the disk may fall behind. It leaves room for two of the largest levels.
	maxQueued = 48 << 20
	// closeTimeout is how long Close waits for the disk.
	closeTimeout = 5 * time.Second
)

// errSlow is why a writer gave up on a disk that had not failed.
var errSlow = errors.New("the disk cannot keep up")

// An asyncWriter passes bytes on from a goroutine of its own. The file always holds a prefix of what was written.
type asyncWriter struct {
	wake, done chan struct{}

	mu     sync.Mutex
	queued []byte
	closed bool
	err    error
}

// newWriter starts to write to a file, which it will close.
func newWriter(file io.WriteCloser) *asyncWriter {
	w := &asyncWriter{wake: make(chan struct{}, 1), done: make(chan struct{})}
	go w.drain(file)
	return w
}

// Write queues all of p, or none. It fails from then on if the queue is full, or an earlier write has failed.
func (w *asyncWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return 0, fs.ErrClosed
	}
	if w.err == nil && len(w.queued)+len(p) > maxQueued {
		w.err = fmt.Errorf("%w: it is %d MiB behind", errSlow, maxQueued>>20)
	}
	if w.err != nil {
		return 0, w.err
	}
	w.queued = append(w.queued, p...)
	select {
	case w.wake <- struct{}{}:
	default:
	}
	return len(p), nil
}

// Close waits a few seconds for what is queued to be written, and returns the first error.
func (w *asyncWriter) Close() error {
	w.mu.Lock()
	if !w.closed {
		w.closed = true
		close(w.wake)
	}
	w.mu.Unlock()
	select {
	case <-w.done:
		return w.fail(nil)
	case <-time.After(closeTimeout):
		return w.fail(fmt.Errorf("%w: it was still writing after %v", errSlow, closeTimeout))
	}
}

func (w *asyncWriter) fail(err error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = cmp.Or(w.err, err)
	return w.err
}

func (w *asyncWriter) drain(file io.WriteCloser) {
	defer close(w.done)
	var batch []byte
	var err error
	for range w.wake {
		w.mu.Lock()
		batch, w.queued = w.queued, batch[:0]
		w.mu.Unlock()
		_, err = file.Write(batch)
		if err != nil {
			break
		}
	}
	_ = w.fail(cmp.Or(err, file.Close())) // Write and Close return it
}
