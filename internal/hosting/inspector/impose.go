package inspector

import (
	"math/rand/v2"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

// Wrap returns the match's link with the means to hinder a player. Until then, packets pass straight through it.
func (m *Monitor) Wrap(link transport.Link) transport.Link {
	m.link = netsim.Server(link, netsim.Conditions{}, rand.Uint64(), time.Now)
	return m.link
}

// Imposing reports whether the link is delaying anybody's packets, and so needs serving between ticks.
func (m *Monitor) Imposing() bool { return m.hindered > 0 }

// impose adds conditions to a player's own, from the next tick until they are replaced or the player loses the seat.
func (m *Monitor) impose(id riposte.PlayerID, c netsim.Conditions) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.find(id); s != nil {
		s.imposed = c
	}
}

// hinder has the link carry out what was imposed on a player, at whatever address they have moved to.
func (m *Monitor) hinder(s *trackedPlayer) {
	var none netsim.Conditions
	if m.link == nil || s.imposed == s.applied && (s.applied == none || s.at == s.stats.Addr) {
		return
	}
	if s.applied != none {
		m.link.SetPeer(s.at, none)
		m.hindered--
	}
	s.applied, s.at = s.imposed, s.stats.Addr
	if s.applied != none {
		m.link.SetPeer(s.at, s.applied)
		m.hindered++
	}
}
