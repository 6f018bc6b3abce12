package ripostetest

import (
	"cmp"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/engine/migration"
)

// lobby stands in for the real one's sockets. The lease, and each machine's part in it, are the real ones.
type lobby[W, I any] struct {
	*arena[W, I]
	lease     migration.Lease
	downUntil time.Time
	mail      []letter[W, I] // in order of arrival
	greetAt   time.Time
	onHost    func(*riposte.Authority[W, I])
}

// A letter is on its way between the lobby and a machine. It is lost unless they are in touch when it is due.
type letter[W, I any] struct {
	due     time.Time
	machine *machine[W, I] // nil if it comes even from a dead one
	deliver func()
}

const lobbyDelay = 20 * time.Millisecond // one way

func (a *arena[W, I]) openLobby() error {
	if err := a.enrol(a.host); err != nil {
		return err
	}
	a.lobby = &lobby[W, I]{arena: a, lease: migration.Begin(a.host.member.HostKey, a.now)}
	a.host.member.Follow(a.lobby.lease.Grant)
	a.config.Key, a.config.Epoch, a.config.Successors = a.host.hostKey, a.lobby.lease.Grant.Epoch, a.successors
	return nil
}

func (l *lobby[W, I]) post(m *machine[W, I], deliver func()) {
	l.mail = append(l.mail, letter[W, I]{l.now.Add(lobbyDelay), m, deliver})
}

func (l *lobby[W, I]) step() {
	for len(l.mail) > 0 && !l.now.Before(l.mail[0].due) {
		next := l.mail[0]
		l.mail = slices.Delete(l.mail, 0, 1)
		if !l.now.Before(l.downUntil) && (next.machine == nil || next.machine.reachesLobby(l.now)) {
			next.deliver()
		}
	}
	for _, m := range l.machines {
		if m.running(l.now) {
			l.speak(m)
		}
	}
	if !l.now.Before(l.greetAt) { // as the real one does for each socket that comes back
		l.greetAt = l.now.Add(migration.Heartbeat)
		l.announce()
	}
}

// speak sends the lobby a machine's renewal or claim, if one is due.
func (l *lobby[W, I]) speak(m *machine[W, I]) {
	if m.member.Hosting() {
		var successors []migration.Successor
		for s := range m.authority.Successors() {
			successors = append(successors, migration.Successor(s))
		}
		if renewal, due := m.member.Renew(l.now, successors, m.leaving); due {
			l.post(m, func() { l.store(l.lease.Renew(renewal, l.now)) })
		}
	} else if m.player != nil {
		if !m.warranted && l.names(m.player) {
			l.post(m, func() { m.warranted = true })
		}
		claim, due := m.member.Claim(l.now, migration.HostStatus(m.player.client.HostStatus()))
		if due && l.heeds(m.player) {
			l.post(m, func() { l.store(l.lease.Claim(claim, l.now)) })
		}
	}
}

func (l *lobby[W, I]) names(p *player[W, I]) bool {
	s := p.client.HostStatus()
	return slices.Contains(l.lease.Successors, migration.Successor{Key: s.Key, Tab: s.Tab})
}

// heeds reports whether the lobby takes a player for a successor.
func (l *lobby[W, I]) heeds(p *player[W, I]) bool {
	forgotten := l.lease.Forgotten || l.lease.Grant.Epoch == 0
	return l.names(p) || forgotten && p.warranted
}

// store needs no error: whoever is refused asks again, or learns of the newer grant.
func (l *lobby[W, I]) store(lease migration.Lease, _ error) {
	changed := lease.Grant != l.lease.Grant
	l.lease = lease
	if changed {
		l.announce()
	}
}

func (l *lobby[W, I]) announce() {
	grant := l.lease.Grant
	for _, m := range l.machines {
		if grant.Epoch > m.member.Grant().Epoch {
			l.post(m, func() { l.mistake = cmp.Or(l.mistake, l.follow(m, grant)) })
		}
	}
}

// kill ends a machine's program. Its system closes the socket to the lobby, if the network lets it.
func (a *arena[W, I]) kill(m *machine[W, I]) {
	if l, grant := a.lobby, m.member.Grant(); l != nil && m.member.Hosting() && m.reachesLobby(a.now) {
		l.post(nil, func() { l.lease = l.lease.Disconnect(grant, l.now) })
	}
	m.dead = true
	if m.player != nil {
		m.player.view = nil
	}
}
