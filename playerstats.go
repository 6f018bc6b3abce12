package riposte

import "github.com/riposte-net/riposte/transport"

// PlayerStats describes a player's connection as the authority sees it. The totals begin again with each connection.
type PlayerStats struct {
	transport.Stats
	// Addr is where their packets go now.
	Addr transport.Addr
	// InputsWaiting is how many ticks past the last one the player has sent inputs for: the slack against jitter.
	InputsWaiting int
	// MissedInputs counts the ticks that ran without the player's input, since the first that had it.
	MissedInputs uint64
}

// PlayerStats returns the present figures of a player or spectator. It reports false if they have no connection, as a
// bot never does.
func (a *Authority[W, I]) PlayerStats(id PlayerID) (PlayerStats, bool) {
	s := a.seatOf(id)
	if s == nil || s.peer == nil {
		return PlayerStats{}, false
	}
	stats := PlayerStats{Stats: s.peer.conn.Stats(), Addr: s.peer.conn.Addr()}
	if inbox := s.peer.inputs; inbox != nil {
		stats.InputsWaiting, stats.MissedInputs = inbox.Waiting(), inbox.Missed()
	}
	return stats, true
}
