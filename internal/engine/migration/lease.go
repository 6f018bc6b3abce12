// Package migration decides who hosts a match.
//
// A match's life is a row of epochs, each with one host. The lobby keeps a [Lease] for each match, and grants the next
// epoch only if two witnesses have lost the host: itself, and a successor who claims it. Every program in the match
// runs a [Follower], which decides when to claim and what to do about a grant.
//
//	the host         is replaced after    by its first successor; each later one waits 300 ms more
//	hands over       no wait
//	is killed        0.5 s                its socket to the lobby has closed
//	falls silent     3.5 s
//
// Nothing here proves anything. The lobby must check that each grant it is shown bears its own signature, that a
// renewal comes from the grant's host, and that a claim comes from the successor whom it names.
package migration

import (
	"errors"
	"slices"
	"time"

	"github.com/riposte-net/riposte/transport"
)

const (
	// Heartbeat is how often a host renews its lease.
	Heartbeat = 500 * time.Millisecond
	// MaxSuccessors is the most that a match has.
	MaxSuccessors = 4

	closedWait, silentWait = 500 * time.Millisecond, 3500 * time.Millisecond
	turn                   = 300 * time.Millisecond
)

// Why a renewal or a claim failed.
var (
	ErrReplaced     = errors.New("the match has a newer host")
	ErrTooSoon      = errors.New("the host may still be there")
	ErrNotSuccessor = errors.New("the host has not named this player as a successor")
)

// Grant names the host of an epoch, by the key that its authority proves.
type Grant struct {
	Epoch uint64              `json:"epoch"`
	Host  transport.PublicKey `json:"host"`
}

// Successor is a client that is sent checkpoints.
type Successor struct {
	Key transport.PublicKey `json:"key"`
	Tab uint64              `json:"tab,string"`
}

// Renewal is a host's heartbeat.
type Renewal struct {
	Grant Grant `json:"grant"`
	// Successors hold checkpoints, the best first. If there are none, those named before stand.
	Successors []Successor `json:"successors,omitempty"`
	// Yield says that the host is handing over.
	Yield bool `json:"yield,omitempty"`
}

// Claim asks for the next epoch.
type Claim struct {
	// After is the newest grant that the claimant has seen.
	After Grant     `json:"after"`
	By    Successor `json:"by"`
	// Host is the key under which it would host.
	Host transport.PublicKey `json:"host"`
	// Silence is how long it has heard nothing from the host, and Behind how much older than that its checkpoint is.
	Silence time.Duration `json:"silence"`
	Behind  time.Duration `json:"behind"`
	// Final says that it has the checkpoint with which the host handed over.
	Final bool `json:"final,omitempty"`
}

// Lease is the lobby's record of a match's host. Its methods are pure, so any store can apply them by compare-and-swap.
// Store what they return even beside an error, and announce the Grant whenever it changes.
//
// The zero Lease is that of a match which the lobby has forgotten in a restart. It takes up the newest grant that it is
// shown, and gives that host the usual time to return.
type Lease struct {
	Grant      Grant       `json:"grant"`
	Successors []Successor `json:"successors,omitempty"`
	// Heard is when the host last renewed, or closed its socket, or first yielded.
	Heard   time.Time `json:"heard"`
	Closed  bool      `json:"closed,omitempty"`
	Yielded bool      `json:"yielded,omitempty"`
	// Forgotten is set while the lobby does not know the successors, and must itself check that a claimant was one.
	Forgotten bool `json:"forgotten,omitempty"`
}

// Begin returns the lease of a new match.
func Begin(host transport.PublicKey, now time.Time) Lease {
	return Lease{Grant: Grant{}.next(host, now), Heard: now}
}

// next counts by the clock too, so that a lobby which has forgotten an epoch cannot grant it again.
func (g Grant) next(host transport.PublicKey, now time.Time) Grant {
	return Grant{Epoch: max(g.Epoch+1, uint64(max(now.UnixMilli(), 0))), Host: host}
}

func (l Lease) recall(g Grant, now time.Time) Lease {
	if g.Epoch > l.Grant.Epoch {
		return Lease{Grant: g, Heard: now, Forgotten: true}
	}
	return l
}

// Renew keeps the match for its host. The error is ErrReplaced.
func (l Lease) Renew(r Renewal, now time.Time) (Lease, error) {
	recalled := r.Grant.Epoch > l.Grant.Epoch
	l = l.recall(r.Grant, now)
	if r.Grant != l.Grant {
		return l, ErrReplaced
	}
	if recalled || len(r.Successors) > 0 {
		l.Successors, l.Forgotten = slices.Clone(r.Successors[:min(len(r.Successors), MaxSuccessors)]), false
	}
	if !l.Yielded {
		l.Heard, l.Closed, l.Yielded = now, false, r.Yield
	}
	return l, nil
}

// Disconnect notes that the socket of a grant's host has closed. A lobby that is itself stopping must not call it.
func (l Lease) Disconnect(g Grant, now time.Time) Lease {
	if g == l.Grant && !l.Closed && !l.Yielded {
		l.Heard, l.Closed = now, true
	}
	return l
}

// Claim grants the next epoch, or returns ErrReplaced, ErrNotSuccessor or ErrTooSoon. The other successors keep their
// places until the new host names its own, in case it dies first.
func (l Lease) Claim(c Claim, now time.Time) (Lease, error) {
	l = l.recall(c.After, now)
	if c.After != l.Grant {
		return l, ErrReplaced
	}
	rank := slices.Index(l.Successors, c.By)
	queue := time.Duration(rank) * turn
	if l.Forgotten {
		queue = min(max(c.Behind, 0), MaxSuccessors*turn) // the freshest checkpoint goes first
	} else if rank < 0 {
		return l, ErrNotSuccessor
	}
	if wait := l.wait(c); c.Silence < wait || now.Sub(l.Heard) < wait+queue {
		return l, ErrTooSoon
	}
	others := slices.DeleteFunc(slices.Clone(l.Successors), func(s Successor) bool { return s == c.By })
	return Lease{Grant: l.Grant.next(c.Host, now), Successors: others, Heard: now, Forgotten: l.Forgotten}, nil
}

// wait returns for how long both witnesses must have lost the host.
func (l Lease) wait(c Claim) time.Duration {
	switch {
	case l.Yielded && c.Final:
		return 0
	case l.Yielded || l.Closed:
		return closedWait
	default:
		return silentWait
	}
}
