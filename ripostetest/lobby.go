package ripostetest

import (
	"cmp"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/engine/migration"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/transport"
)

// lobby stands in for the real one's sockets. The lease and each machine's follower are the real ones.
type lobby[W, I any] struct {
	arena      *arena[W, I]
	lease      migration.Lease
	downUntil  time.Time
	inFlight   []message[W, I] // in order of arrival
	announceAt time.Time
	onHost     func(*riposte.Authority[W, I])
}

// A message is on its way between the lobby and a machine. It is lost unless they are in touch when it is due.
type message[W, I any] struct {
	due     time.Time
	machine *machine[W, I] // nil if it comes even from a dead one
	deliver func()
}

const lobbyDelay = 20 * time.Millisecond // one way

func (a *arena[W, I]) openLobby() (err error) {
	first := a.host
	first.hostKey, err = transport.NewKey(a.chance)
	a.lobby = &lobby[W, I]{arena: a, lease: migration.Begin(first.hostKey.Public(), a.now)}
	grant := a.lobby.lease.Grant
	first.follower = migration.NewFollower(driver[W, I]{a, first}, grant.Host, grant)
	engine := private.Edit(&a.config)
	a.config.Key, engine.Epoch, engine.Successors = first.hostKey, grant.Epoch, a.successors
	return err
}

func (l *lobby[W, I]) send(m *machine[W, I], deliver func()) {
	l.inFlight = append(l.inFlight, message[W, I]{l.arena.now.Add(lobbyDelay), m, deliver})
}

func (l *lobby[W, I]) step() {
	for len(l.inFlight) > 0 && !l.arena.now.Before(l.inFlight[0].due) {
		next := l.inFlight[0]
		l.inFlight = slices.Delete(l.inFlight, 0, 1)
		if !l.arena.now.Before(l.downUntil) && (next.machine == nil || next.machine.reachesLobby(l.arena.now)) {
			next.deliver()
		}
	}
	for _, m := range l.arena.machines {
		switch {
		case !m.running(l.arena.now):
		case m.follower.Hosting():
			l.renew(m)
		case m.player != nil:
			l.watch(m.player)
		}
	}
	if !l.arena.now.Before(l.announceAt) { // as the real one does for each socket that comes back
		l.announceAt = l.arena.now.Add(migration.Heartbeat)
		l.announce()
	}
}

// renew sends a host's heartbeat when one is due or there is news, as a lobby's client does.
func (l *lobby[W, I]) renew(m *machine[W, I]) {
	now, r := l.arena.now, migration.Renewal{Grant: m.follower.Grant(), Yield: m.leaving}
	r.Successors = slices.Collect(private.Get(m.authority).Successors)
	same := r.Grant == m.renewal.Grant && r.Yield == m.renewal.Yield && slices.Equal(r.Successors, m.renewal.Successors)
	if !same || now.Sub(m.renewedAt) >= migration.Heartbeat {
		m.renewal, m.renewedAt = r, now
		l.send(m, func() { l.store(l.lease.Renew(r, l.arena.now)) })
	}
}

func (l *lobby[W, I]) watch(p *player[W, I]) {
	if !p.provenSuccessor && l.names(p) {
		l.send(&p.machine, func() { p.provenSuccessor = true })
	}
	p.follower.Watch(l.arena.now, private.Get(p.client).HostStatus())
}

func (l *lobby[W, I]) names(p *player[W, I]) bool {
	s := private.Get(p.client).HostStatus()
	return slices.Contains(l.lease.Successors, migration.Successor{Key: s.Key, Tab: s.Tab})
}

// isSuccessor reports whether the lobby takes a player for a successor.
func (l *lobby[W, I]) isSuccessor(p *player[W, I]) bool {
	forgotten := l.lease.Forgotten || l.lease.Grant.Epoch == 0
	return l.names(p) || forgotten && p.provenSuccessor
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
	for _, m := range l.arena.machines {
		if grant.Epoch > m.follower.Grant().Epoch {
			l.send(m, func() { l.arena.mistake = cmp.Or(l.arena.mistake, m.follower.Follow(grant)) })
		}
	}
}

// kill ends a machine's program. Its system closes the socket to the lobby, if the network lets it.
func (a *arena[W, I]) kill(m *machine[W, I]) {
	if l, grant := a.lobby, m.follower.Grant(); l != nil && m.follower.Hosting() && m.reachesLobby(a.now) {
		l.send(nil, func() { l.lease = l.lease.Disconnect(grant, l.arena.now) })
	}
	m.dead = true
	if m.player != nil {
		m.player.view = nil
	}
}
