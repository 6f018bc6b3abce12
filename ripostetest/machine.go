package ripostetest

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/engine/migration"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

// A machine is one computer. The first runs only the first authority. Each other runs a player, and an authority too
// once they have taken the match over.
type machine[W, I any] struct {
	authority *riposte.Authority[W, I]
	player    *player[W, I]
	pipe      *netsim.Path // between the two

	member  migration.Member
	hostKey transport.Key
	role    riposte.Role
	leaving bool // it is handing over
	// warranted says that the lobby has told it that it is a successor, which it can prove after a restart.
	warranted bool

	dead                                bool
	frozenUntil, cutUntil, offlineUntil time.Time
}

func (m *machine[W, I]) running(now time.Time) bool { return !m.dead && !now.Before(m.frozenUntil) }

func (m *machine[W, I]) reachesLobby(now time.Time) bool {
	return m.running(now) && !now.Before(m.cutUntil) && !now.Before(m.offlineUntil)
}

func (p *player[W, I]) reachesHost(now time.Time) bool {
	return p.at == &p.machine || !p.at.dead && !now.Before(p.cutUntil) && !now.Before(p.at.cutUntil)
}

// link returns the path that the player's packets take.
func (p *player[W, I]) link() *netsim.Path {
	if p.at == &p.machine {
		return p.pipe
	}
	return p.path
}

// enrol gives a machine a key to host under, and the newest host's grant.
func (a *arena[W, I]) enrol(m *machine[W, I]) (err error) {
	m.hostKey, err = transport.NewKey(a.chance)
	m.member.HostKey = m.hostKey.Public()
	m.member.Follow(a.host.member.Grant())
	return err
}

// follow does what a grant asks of a machine.
func (a *arena[W, I]) follow(m *machine[W, I], g migration.Grant) error {
	step, p := m.member.Follow(g), m.player
	if step == migration.Stay {
		return nil
	}
	if m.authority != nil {
		m.authority.Resign()
	}
	if p == nil || m.leaving {
		return nil
	}
	to := riposte.Destination{Server: p.addr, ServerKey: g.Host, Epoch: g.Epoch, Role: m.role}
	if step == migration.Lead {
		if err := a.lead(m, g); err != nil {
			return err
		}
		to.Role = riposte.Hosting
	}
	for _, host := range a.machines {
		if host.member.HostKey == g.Host && p.client.Move(a.now, to) == nil { // one that has left stays out
			p.at = host
		}
	}
	return nil
}

func (a *arena[W, I]) lead(m *machine[W, I], g migration.Grant) error {
	checkpoint, err := m.player.client.Checkpoint()
	if err != nil {
		return err
	}
	config := a.config
	config.Key, config.Epoch = m.hostKey, g.Epoch
	m.authority, err = riposte.Restore(a.game, checkpoint, config)
	if err != nil {
		return err
	}
	m.pipe = netsim.NewPath(netsim.Conditions{}, 0)
	if g.Epoch > a.authority.Epoch() {
		a.host, a.authority = m, m.authority
	}
	if a.lobby.onHost != nil {
		a.lobby.onHost(m.authority)
	}
	return nil
}
