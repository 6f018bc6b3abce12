package migration

import (
	"slices"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// claimInterval is how often a successor asks again, and slowClaimInterval how often once every turn has passed.
const claimInterval, slowClaimInterval = 100 * time.Millisecond, time.Second

// HostStatus is what a client knows of its host. It converts from riposte.HostStatus, which describes its fields.
type HostStatus struct {
	Epoch       uint64
	Key         transport.PublicKey
	Tab         uint64
	Heard, Held time.Time
	Final       bool
}

// Step is what a grant asks of a member.
type Step uint8

// The steps. Before either of the last two, a member that runs an authority resigns it.
const (
	Stay Step = iota // the grant is no news
	Move             // move the client to the grant's host
	Lead             // restore the client's checkpoint, and move the client to that authority
)

// Member is one program's part in the succession. Hand every grant to Follow, the first too. Then call Renew while it
// hosts and Claim while it does not, at least ten times a second, and send the lobby what they return. Both repeat
// themselves, so a message may be dropped while the lobby is out of reach.
type Member struct {
	// HostKey is the key under which it hosts, or would. No other member may have it, not even another tab.
	HostKey transport.PublicKey

	grant   Grant
	renewal Renewal
	sent    time.Time
}

// Grant returns the newest grant that the member has seen.
func (m *Member) Grant() Grant { return m.grant }

// Hosting reports whether that grant is its own.
func (m *Member) Hosting() bool { return m.grant.Epoch != 0 && m.grant.Host == m.HostKey }

// Follow takes a grant whose signature has been checked. It never goes back to an older epoch.
func (m *Member) Follow(g Grant) Step {
	if g.Epoch <= m.grant.Epoch {
		return Stay
	}
	*m = (Member{HostKey: m.HostKey, grant: g})
	if m.Hosting() {
		return Lead
	}
	return Move
}

// Renew returns a host's heartbeat, if one is due or there is news. Set yield from the call of HandOver on.
func (m *Member) Renew(now time.Time, successors []Successor, yield bool) (Renewal, bool) {
	same := yield == m.renewal.Yield && slices.Equal(successors, m.renewal.Successors)
	if !m.Hosting() || same && now.Sub(m.sent) < Heartbeat {
		return Renewal{}, false
	}
	m.sent, m.renewal = now, Renewal{Grant: m.grant, Successors: slices.Clone(successors), Yield: yield}
	return m.renewal, true
}

// Claim returns a claim, if one is due: the client holds a checkpoint, and has lost the host.
func (m *Member) Claim(now time.Time, s HostStatus) (Claim, bool) {
	silence, interval := max(now.Sub(s.Heard), 0), claimInterval
	if silence > 2*silentWait {
		interval = slowClaimInterval
	}
	lost := s.Final || silence >= closedWait
	if m.Hosting() || s.Held.IsZero() || s.Epoch != m.grant.Epoch || !lost || now.Sub(m.sent) < interval {
		return Claim{}, false
	}
	m.sent = now
	return Claim{
		After: m.grant, By: Successor{s.Key, s.Tab}, Host: m.HostKey,
		Silence: silence, Behind: s.Heard.Sub(s.Held), Final: s.Final,
	}, true
}
