package migration

import (
	"fmt"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// claimInterval is how often a successor asks again, and slowClaimInterval how often once every turn has passed.
const claimInterval, slowClaimInterval = 100 * time.Millisecond, time.Second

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

// A Driver does what a Follower decides. Package party's has real links and a real lobby, and ripostetest's has
// simulated ones. No method shares a name with one of the authority's, which the linker would then keep in a browser's
// client.
type Driver interface {
	// StopHosting ends the authority that the program runs for an older epoch, if there is one.
	StopHosting()
	// HeldCheckpoint returns the newest that the client holds.
	HeldCheckpoint() ([]byte, error)
	// Host starts the grant's authority from a checkpoint.
	Host(g Grant, checkpoint []byte) error
	// Move takes the client to the grant's host, which may be the authority that Host has just started.
	Move(g Grant, own bool) error
	// Claim asks the lobby for the next epoch. A claim is repeated, so it may be lost.
	Claim(Claim)
}

// A Follower keeps one program with a match as it changes hosts. Hand every grant to Follow, and call Watch at least
// ten times a second while the lobby is within reach.
type Follower struct {
	driver    Driver
	hostKey   transport.PublicKey
	grant     Grant
	claimedAt time.Time
}

// NewFollower returns the follower of a program that is with a grant's host, or is that host. It would host under
// hostKey, which no other may have, not even another tab.
func NewFollower(driver Driver, hostKey transport.PublicKey, first Grant) Follower {
	return Follower{driver: driver, hostKey: hostKey, grant: first}
}

// Grant returns the newest grant that the follower has seen.
func (f *Follower) Grant() Grant { return f.grant }

// Hosting reports whether that grant is its own.
func (f *Follower) Hosting() bool { return f.grant.Epoch != 0 && f.grant.Host == f.hostKey }

// Follow acts on a grant whose signature has been checked. It never goes back to an older epoch.
func (f *Follower) Follow(g Grant) error {
	if g.Epoch <= f.grant.Epoch {
		return nil
	}
	f.grant, f.claimedAt = g, time.Time{}
	f.driver.StopHosting()
	if f.Hosting() {
		checkpoint, err := f.driver.HeldCheckpoint()
		if err == nil {
			err = f.driver.Host(g, checkpoint)
		}
		if err != nil {
			return fmt.Errorf("taking the match over: %w", err)
		}
	}
	return f.driver.Move(g, f.Hosting())
}

// Watch claims the next epoch if that is due: the client holds a checkpoint, and has lost the host.
func (f *Follower) Watch(now time.Time, s HostStatus) {
	silence, interval := max(now.Sub(s.Heard), 0), claimInterval
	if silence > 2*silentWait {
		interval = slowClaimInterval
	}
	lost := s.Final || silence >= closedWait
	if f.Hosting() || s.Held.IsZero() || s.Epoch != f.grant.Epoch || !lost || now.Sub(f.claimedAt) < interval {
		return
	}
	f.claimedAt = now
	f.driver.Claim(Claim{
		After: f.grant, By: Successor{s.Key, s.Tab}, Host: f.hostKey,
		Silence: silence, Behind: s.Heard.Sub(s.Held), Final: s.Final,
	})
}
