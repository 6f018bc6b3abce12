package connect

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// closing is the progress of a connection that this end is closing. The transport's own close delivers for only a few
// seconds, so it is put off until the queue is empty.
type closing struct {
	reason  string
	owed    uint64 // reliable bytes that the peer has not acknowledged
	movedAt time.Time
}

// Close is [Conn.Shutdown] with no reason and no deadline.
func (c *Conn) Close() error { return c.Shutdown(context.Background(), "") }

// Shutdown delivers the messages that are queued, ends the connection, and tells the peer the reason. Other calls fail
// from the start, blocked ones too, and unread messages are dropped.
//
// It gives up when the context ends, or when the peer has taken nothing for the Timeout. A nil error means that the
// peer has acknowledged every reliable byte; it may not have read them yet.
func (c *Conn) Shutdown(ctx context.Context, reason string) error {
	c.pump.do(func() { c.beginClose(reason) })
	interrupted := c.pump.await(ctx, c.advanceClose)
	var err error
	c.pump.do(func() { err = c.finishClose(interrupted) })
	if c.ownsPump {
		c.pump.stop()
	}
	return err
}

func (c *Conn) beginClose(reason string) {
	if c.closing == nil {
		c.closing = &closing{reason, c.owed(), time.Now()}
	}
}

// advanceClose reports whether the connection is over.
func (c *Conn) advanceClose() bool {
	for unread := true; unread; {
		_, unread = c.conn.Receive() // they would hold the peer back, and it may be closing too
	}
	if owed := c.owed(); owed < c.closing.owed {
		c.closing.owed, c.closing.movedAt = owed, time.Now()
	}
	if c.conn.Err() == nil && (c.closing.owed == 0 || c.stalled()) {
		c.conn.Close(c.closing.reason)
		c.pump.hurry()
	}
	return c.conn.Done()
}

func (c *Conn) stalled() bool { return time.Since(c.closing.movedAt) >= c.timeout }

// finishClose ends the connection, whatever is still queued, and reports that.
func (c *Conn) finishClose(interrupted error) error {
	c.conn.Close(c.closing.reason)
	owed := c.owed()
	if owed == 0 {
		return nil
	}
	cause := c.conn.Err()
	if c.stalled() {
		cause = fmt.Errorf("%w: the peer took nothing for %v", transport.ErrTimeout, c.timeout)
	}
	cause = cmp.Or(interrupted, cause)
	return fmt.Errorf("close %v: %d bytes were not delivered: %w", c.conn.Addr().Remote, owed, cause)
}

func (c *Conn) owed() (bytes uint64) {
	for i := range transport.Channels {
		for _, ch := range [...]transport.Channel{transport.Reliable(i), transport.Unordered(i)} {
			p := c.conn.Progress(ch)
			bytes += p.Queued - p.Acknowledged
		}
	}
	return bytes
}
