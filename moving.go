package riposte

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/engine/checkpoint"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/transport"
)

// Role is a client's part in host migration.
type Role uint8

// The roles.
const (
	Guest   Role = iota // follows the match, and never hosts it
	Standby             // could host it, and may be sent checkpoints
	Hosting             // is the host's own player, and goes when the host does
)

// MaxTicket is the most bytes that a ticket holds.
const MaxTicket = 320

func checkEntry(ticket string, role Role) error {
	if len(ticket) > MaxTicket {
		return fmt.Errorf("%w: a ticket of %d bytes is over the limit of %d", transport.ErrTooLarge, len(ticket), MaxTicket)
	}
	if role > Hosting {
		return fmt.Errorf("there is no role %d", role)
	}
	return nil
}

// Destination is a host for a client to move to. Its fields take the place of those of [ClientConfig].
type Destination struct {
	Server    transport.Addr
	ServerKey transport.PublicKey
	Epoch     uint64
	Ticket    string
	Role      Role
}

// Move leaves the present host without a word, and joins one of the same epoch or a later one. The player keeps their
// seat, unless they got it after the checkpoint that the match goes on from; then they join anew. Commands that the
// checkpoint lacks are sent again. Until it is playing, the client has no view.
//
// A client that has timed out can still move. One that has ended in any other way returns its Err.
func (c *Client[W, I]) Move(now time.Time, to Destination) error {
	c.listen(now)
	if err := c.Err(); err != nil && !errors.Is(err, transport.ErrTimeout) {
		return err
	}
	if to.Epoch < c.hello.epoch {
		return fmt.Errorf("epoch %d is over: the client has seen epoch %d", to.Epoch, c.hello.epoch)
	}
	if err := checkEntry(to.Ticket, to.Role); err != nil {
		return err
	}
	if to.Epoch > c.hello.epoch {
		c.hello.moved, c.heard, c.inherits.final = true, now, false
	}
	c.err = nil
	if c.hello.resumes != 0 {
		c.lostAt = now
	}
	c.dial.Server, c.dial.ServerKey = to.Server, to.ServerKey
	c.hello.epoch, c.hello.ticket, c.hello.role = to.Epoch, to.Ticket, to.Role
	return c.reconnect()
}

// orphaned reports whether the host has said that the match goes on elsewhere.
func (c *Client[W, I]) orphaned() bool {
	err := c.link.Err()
	if err == nil {
		return false
	}
	if closed, ok := errors.AsType[*transport.Closed](err); ok {
		return closed.ByPeer && closed.Reason == hostGone
	}
	refusal, ok := errors.AsType[*transport.Refusal](err)
	return ok && refusal.Detail == hostGone
}

// maxOrphaned is how long a client waits to be moved.
const maxOrphaned = 10 * time.Second

var errNoHost = fmt.Errorf("the host left, and nobody took the match over: %w", transport.ErrTimeout)

func (c *Client[W, I]) awaitHost(now time.Time) {
	c.endSession(events.Interrupted)
	if c.hello.resumes != 0 {
		c.lostAt = cmp.Or(c.lostAt, now)
	}
	if c.err == nil && now.Sub(c.heard) > maxOrphaned {
		c.err = errNoHost
	}
}

// HostStatus is what a client knows of its host, for deciding whether to claim the match.
type HostStatus struct {
	// Epoch is the newest that the client has seen.
	Epoch uint64
	// Key and Tab are the client's own, by which the host names it as a [Successor].
	Key transport.PublicKey
	Tab uint64
	// Heard is when a packet last came from the host, or the client moved to it. Held is when the newest checkpoint came,
	// from whichever host, and is zero if there is none.
	Heard, Held time.Time
	// Final is set if that checkpoint is the one with which the present host handed over.
	Final bool
}

// HostStatus returns how things stood at the last Frame or Flush.
func (c *Client[W, I]) HostStatus() HostStatus {
	s := HostStatus{Epoch: c.hello.epoch, Key: c.dial.Key.Public(), Tab: c.hello.tab, Heard: c.heard}
	// One that has left or been kicked must not claim.
	if err := c.Err(); c.inherits.usable() && (err == nil || errors.Is(err, transport.ErrTimeout)) {
		s.Held, s.Final = c.inherits.at, c.inherits.final
	}
	return s
}

// Checkpoint returns the newest that the client has been sent, for [Restore].
func (c *Client[W, I]) Checkpoint() ([]byte, error) {
	if !c.inherits.usable() {
		return nil, errors.New("the client holds no checkpoint: the host has not chosen it as a successor")
	}
	return seal(c.inherits.decoder.Image(), c.inherits.level.data), nil
}

// inheritance is a successor's copy of the match. It outlasts connections, until another replaces it.
type inheritance struct {
	decoder checkpoint.Decoder
	level   openLevel // a checkpoint only names it, since the client has it
	at      time.Time
	final   bool
}

func (h *inheritance) usable() bool {
	image := h.decoder.Image()
	return image != nil && h.level.isOf(image)
}

func (l *openLevel) isOf(image *checkpoint.Image) bool {
	return len(image.Schema.Blobs) > levelBlob && string(image.Blob(levelBlob)) == string(l.hash[:])
}

func (c *Client[W, I]) hearCheckpoint(m transport.Message) error {
	h := &c.inherits
	if c.hello.role != Standby {
		return errors.New("a checkpoint came to a client that cannot host")
	}
	if len(m.Data) < 2 {
		return bitpack.ErrShort
	}
	if err := h.decoder.Decode(m.Data[2:]); err != nil {
		return fmt.Errorf("a checkpoint: %w", err)
	}
	h.at, h.final = c.heard, m.Data[1] == 1
	for _, l := range c.levels {
		if l.isOf(h.decoder.Image()) {
			h.level = l
		}
	}
	return nil
}
