package ripostetest

import "github.com/riposte-net/riposte/internal/private"

// NoChores leaves a match on the plain code. Fitting a better one takes longer than playing a short match.
func NoChores() Option { return func(s *settings) error { s.idle = true; return nil } }

// Heirless reports whether the host has gone, and so has everyone whom the lobby knows to be a successor.
func (m *Match[W, I]) Heirless() bool {
	a := m.arena
	for _, p := range a.players {
		// A host that hands over names whom it sent its last checkpoint, which is lost if it quits while cut off.
		emptyHanded := a.host.leaving && private.Get(p.client).HostStatus().Held.IsZero()
		if !p.dead && !p.leaving && a.lobby.isSuccessor(p) && &p.machine != a.host && !emptyHanded {
			return false
		}
	}
	return a.host.dead || a.host.leaving
}

// Gone reports whether a player was killed, or quit while hosting.
func (m *Match[W, I]) Gone(player int) bool {
	p := m.arena.players[player]
	return p.dead || p.leaving
}
