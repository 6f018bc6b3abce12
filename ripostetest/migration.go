package ripostetest

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/engine/migration"
	"github.com/riposte-net/riposte/internal/private"
)

// FirstHost is the number of the machine that a match starts on, which has no player.
const FirstHost = -1

// Host returns the player whose machine runs the newest authority, or FirstHost.
func (m *Match[W, I]) Host() int {
	for i, p := range m.arena.players {
		if m.arena.host == &p.machine {
			return i
		}
	}
	return FirstHost
}

// OnHost sets a function that is given each authority that takes the match over, before its first tick.
func (m *Match[W, I]) OnHost(f func(*riposte.Authority[W, I])) {
	m.t.Helper()
	m.lobby().onHost = f
}

// KillHost ends the host's program without a word. With the [Migrate] option, a successor then takes over:
//
//	m.KillHost()
//	m.RunUntil(3*time.Second, m.Migrated)
func (m *Match[W, I]) KillHost() { m.Kill(m.Host()) }

// Kill ends a player's program without a word, with any authority that it runs.
func (m *Match[W, I]) Kill(player int) { m.arena.kill(m.arena.machines[player+1]) }

// HandOver makes the host quit cleanly, and its player leave.
func (m *Match[W, I]) HandOver() {
	host := m.arena.host
	if p := host.player; p != nil {
		p.client.Close()
		p.client.Flush(m.arena.now, p.sendUp)
	}
	host.leaving = true
	private.Get(host.authority).HandOver()
}

// Migrated reports whether the host is running, and every player who is still in the match has a view of it.
func (m *Match[W, I]) Migrated() bool {
	a := m.arena
	for _, p := range a.players {
		if !p.dead && p.client.Err() == nil && (p.at != a.host || p.view == nil || p.client.Resuming()) {
			return false
		}
	}
	return a.host.running(a.now) && !a.host.leaving
}

// Cut takes a player's machine, or FirstHost, off the network for a while. Its programs run on.
func (m *Match[W, I]) Cut(player int, d time.Duration) {
	m.arena.machines[player+1].cutUntil = m.arena.now.Add(d)
}

// CutFromLobby is Cut for the way to the lobby alone.
func (m *Match[W, I]) CutFromLobby(player int, d time.Duration) {
	m.arena.machines[player+1].offlineUntil = m.arena.now.Add(d)
}

// RestartLobby takes the lobby down for a while, after which it has forgotten the match.
func (m *Match[W, I]) RestartLobby(d time.Duration) {
	m.t.Helper()
	l := m.lobby()
	l.lease, l.inFlight, l.downUntil = migration.Lease{}, nil, m.arena.now.Add(d)
}

func (m *Match[W, I]) lobby() *lobby[W, I] {
	m.t.Helper()
	if m.arena.lobby == nil {
		m.t.Fatalf("the match has no lobby: give NewMatch the Migrate option")
	}
	return m.arena.lobby
}
