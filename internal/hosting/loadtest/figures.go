package loadtest

import (
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// Figures are what the command clients prints.
type Figures struct {
	Joined       int     `json:"joined"`
	Disconnects  int     `json:"disconnects"`    // those that were not playing at the end
	Snapshots    uint64  `json:"snapshots"`      // the fewest that any client received
	LongestGapMS float64 `json:"longest_gap_ms"` // between snapshots, the worst, across a change of host and at the end too
	Migrations   int     `json:"migrations"`     // the most that any client went through
	IDsChanged   int     `json:"ids_changed"`    // in them
}

func summarise(clients []client) (f Figures) {
	var gap time.Duration
	for _, c := range clients {
		if !c.joined {
			continue
		}
		f.Joined++
		if f.Joined == 1 || c.stats.Snapshots < f.Snapshots {
			f.Snapshots = c.stats.Snapshots
		}
		if c.err != nil {
			f.Disconnects++
		}
		gap, f.Migrations = max(gap, c.stats.LongestGap, c.silence), max(f.Migrations, len(c.migrations))
		for _, m := range c.migrations {
			gap = max(gap, m.Pause)
			if m.After != m.Before {
				f.IDsChanged++
			}
		}
	}
	f.LongestGapMS = float64(gap.Microseconds()) / 1000
	return f
}

// lostServer returns an error if any client lost its server without a goodbye.
func lostServer(clients []client) error {
	var lost []client
	for _, c := range clients {
		goodbye, closed := errors.AsType[*transport.Closed](c.err)
		if c.joined && c.err != nil && (!closed || !goodbye.ByPeer) {
			lost = append(lost, c)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d clients were not playing at the end: %s: %w",
		len(lost), len(clients), lost[0].name, lost[0].err)
}
