package connect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// Conn is one end of a connection. Close it when done, as you would a file.
type Conn struct {
	pump     *pump
	ownsPump bool
	hello    []byte
	timeout  time.Duration

	// The pump's lock guards these.
	conn    *transport.Conn
	closing *closing
}

// Peer describes the other end of a connection.
type Peer struct {
	// Addr is where its packets come from. A client's may change during the connection.
	Addr netip.AddrPort
	// Key is the identity that it has proved.
	Key transport.PublicKey
	// Hello is a client's Dialer.Hello. A server has none.
	Hello []byte
}

// Send queues a copy of msg, which leaves as soon as the path has room. While the queue is full, because the path or
// the peer's reading is slow, Send waits. The error is the context's, or matches [transport.ErrTooLarge],
// [transport.ErrClosed] or [transport.ErrTimeout]; nothing is queued then.
func (c *Conn) Send(ctx context.Context, ch transport.Channel, msg []byte) error {
	return c.queue(ctx, func() error { return c.conn.Send(ch, msg) })
}

// Track is Send on an unreliable or sequenced channel, with a later [Conn.Receipt] that bears the tag. It also
// waits while 4,096 receipts are owed or unread.
func (c *Conn) Track(ctx context.Context, ch transport.Channel, msg []byte, tag uint64) error {
	return c.queue(ctx, func() error { return c.conn.Track(ch, msg, tag) })
}

func (c *Conn) queue(ctx context.Context, add func() error) error {
	var outcome error
	err := c.pump.await(ctx, func() bool {
		outcome = c.err()
		if outcome == nil {
			outcome = add()
		}
		if outcome == nil {
			c.pump.hurry()
		}
		return !errors.Is(outcome, transport.ErrBusy)
	})
	return cmp.Or(err, outcome)
}

// Receive waits for the next message on any channel. Its Data is the caller's to keep.
//
// When the peer has closed and all its messages have been read, the error is a [*transport.Closed], which matches
// [transport.ErrClosed]. When the peer has gone silent it matches [transport.ErrTimeout].
func (c *Conn) Receive(ctx context.Context) (transport.Message, error) {
	return take(ctx, c, func() (transport.Message, bool) {
		m, ok := c.conn.Receive()
		m.Data = bytes.Clone(m.Data)
		return m, ok
	})
}

// Receipt waits for news of a message that was sent with [Conn.Track]. Its errors are those of Receive.
func (c *Conn) Receipt(ctx context.Context) (transport.Receipt, error) {
	return take(ctx, c, c.conn.Receipt)
}

// take waits until next has an item, or the connection has ended and it has none.
func take[T any](ctx context.Context, c *Conn, next func() (T, bool)) (item T, outcome error) {
	err := c.pump.await(ctx, func() (ok bool) {
		if c.closing == nil {
			item, ok = next()
			if ok {
				return true
			}
		}
		outcome = c.err()
		return outcome != nil
	})
	return item, cmp.Or(err, outcome)
}

func (c *Conn) err() error {
	if c.closing != nil {
		return &transport.Closed{Reason: c.closing.reason}
	}
	return cmp.Or(c.conn.Err(), c.pump.err)
}

// SetPriority ranks a channel for sending, as [transport.Conn.SetPriority] does. Higher goes first; all start at 0.
func (c *Conn) SetPriority(ch transport.Channel, priority int8) {
	c.pump.do(func() { c.conn.SetPriority(ch, priority) })
}

// Progress returns how many bytes have been queued, acknowledged and received on a reliable or unordered channel.
func (c *Conn) Progress(ch transport.Channel) transport.Progress {
	c.pump.mu.Lock()
	defer c.pump.mu.Unlock()
	return c.conn.Progress(ch)
}

// Budget returns how many bytes of unreliable messages the path is likely to take in the coming interval.
func (c *Conn) Budget(interval time.Duration) int {
	c.pump.mu.Lock()
	defer c.pump.mu.Unlock()
	return c.conn.Budget(interval)
}

// Stats returns the round-trip time, the loss and the traffic so far.
func (c *Conn) Stats() transport.Stats {
	c.pump.mu.Lock()
	defer c.pump.mu.Unlock()
	return c.conn.Stats()
}

// Peer returns who is at the other end.
func (c *Conn) Peer() Peer {
	c.pump.mu.Lock()
	defer c.pump.mu.Unlock()
	return c.peer()
}

func (c *Conn) peer() Peer { return Peer{c.conn.Addr().Remote, c.conn.PeerKey(), bytes.Clone(c.hello)} }
