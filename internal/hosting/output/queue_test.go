package output_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/riposte-net/riposte/internal/hosting/output"
)

// A reader takes nothing until it is resumed, and fails while it is broken.
type reader struct {
	got    bytes.Buffer
	resume chan struct{}
	broken bool
}

func (r *reader) Write(p []byte) (int, error) {
	<-r.resume
	if r.broken {
		return 0, io.ErrClosedPipe
	}
	return r.got.Write(p)
}

func newQueue() (q *output.Queue, r *reader) {
	r = &reader{resume: make(chan struct{})}
	q = output.NewQueue(r, func(lines int) { fmt.Fprintln(q, "dropped", lines) })
	return q, r
}

func TestAStalledReaderGetsTheFirstMebibyteAndACountOfTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, r := newQueue()
		var want strings.Builder
		for n := range 1500 {
			fmt.Fprintf(q, "%1023d\n", n)
			if n < 1024 {
				fmt.Fprintf(&want, "%1023d\n", n)
			}
		}
		q.Flush() // gives up
		close(r.resume)
		q.Wait()
		if got := r.got.String(); got != want.String()+"dropped 476\n" {
			t.Errorf("it got %d bytes, ending in %q", len(got), got[max(len(got)-30, 0):])
		}
	})
}

func TestFailedWritesAreCountedOnceOneSucceeds(t *testing.T) {
	q, r := newQueue()
	close(r.resume)
	r.broken = true
	fmt.Fprint(q, "one\ntwo\n")
	q.Wait()
	r.broken = false
	fmt.Fprint(q, "three\n")
	q.Wait()
	if got := r.got.String(); got != "three\ndropped 2\n" {
		t.Errorf("it got %q", got)
	}
}
