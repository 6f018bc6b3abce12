package riposte

import (
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/riposte-net/riposte/internal/engine/client"
	"github.com/riposte-net/riposte/internal/engine/protocol"
	"github.com/riposte-net/riposte/transport"
)

// Checkpoint returns all that decides the match's future, for [Restore]: the world with every audience's fields, its
// level, bots' memories, Saved fields, chance, the next ids, who has which seat, and the commands, events and
// results that wait. Call it between ticks. It holds no private key or address, and all of the game's secrets.
func (a *Authority[W, I]) Checkpoint() ([]byte, error) { return a.engine.Checkpoint() }

// Hash sums up the tick and the world: its level, rows, memories and Saved fields. It is the same on every processor.
func (a *Authority[W, I]) Hash() (uint64, error) {
	image, err := a.engine.Capture()
	if err != nil {
		return 0, err
	}
	return image.Hash(), nil
}

// ErrCheckpoint is matched by the error for a checkpoint that is damaged, or of another game.
var ErrCheckpoint = errors.New("the checkpoint cannot be restored")

// Restore carries a match on from a checkpoint of an [Authority] or a [Client]. That decides MaxPlayers, Grace, the lag
// settings and Seed in place of the config, and Successors unless the config has some.
//
// The match's clock stands until its people have come, for 750 ms at most. Those who take over 5 seconds more are
// away, as the last host's own player is at once.
//
// A checkpoint may come from another player's machine. Restore refuses one that breaks the library's rules or the
// ranges of Describe. It cannot know the game's: a field that is used as an index must be checked where it is used.
func Restore[W, I any](game *Game[W, I], data []byte, config AuthorityConfig) (*Authority[W, I], error) {
	a, err := NewAuthority(game, config)
	if err != nil {
		return nil, err
	}
	if err := a.engine.Load(data); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCheckpoint, err)
	}
	if err := a.engine.Resume(config.engine()); err != nil {
		return nil, err
	}
	return a, nil
}

// Role is a client's part in host migration.
type Role uint8

// The roles.
const (
	Guest   = Role(protocol.Guest)   // follows the match, and never hosts it
	Standby = Role(protocol.Standby) // could host it, and may be sent checkpoints
	Hosting = Role(protocol.Hosting) // is the host's own player, and goes when the host does
)

// Successor is a client that holds the match's checkpoints, and could carry it on.
type Successor struct {
	Key transport.PublicKey
	Tab uint64
}

// Epoch returns the config's.
func (a *Authority[W, I]) Epoch() uint64 { return a.engine.Epoch() }

// Successors ranges over the clients that could carry the match on, the best first. The lobby must be told of them.
func (a *Authority[W, I]) Successors() iter.Seq[Successor] {
	return func(yield func(Successor) bool) {
		a.engine.Successors(func(key transport.PublicKey, tab uint64) bool { return yield(Successor{key, tab}) })
	}
}

// HandOver ends this host's part, and loses only the inputs that are on their way. After one more tick the successors
// are sent the last checkpoint, and the clients are told to wait for the next host; if there is no successor, the match
// is closed. Go on calling Update until Done. A hosting player who is leaving should close their own client first.
func (a *Authority[W, I]) HandOver() { a.engine.HandOver() }

// Resign stops an authority that has been replaced, and tells the clients that it still has to wait for the next host.
// Go on calling Update until Done.
func (a *Authority[W, I]) Resign() { a.engine.Resign() }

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
	return c.engine.Move(now, client.Destination{
		Server: to.Server, ServerKey: to.ServerKey, Epoch: to.Epoch, Ticket: to.Ticket, Role: protocol.Role(to.Role),
	})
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
func (c *Client[W, I]) HostStatus() HostStatus { return HostStatus(c.engine.HostStatus()) }

// Checkpoint returns the newest that the client has been sent, for [Restore].
func (c *Client[W, I]) Checkpoint() ([]byte, error) { return c.engine.Checkpoint() }
