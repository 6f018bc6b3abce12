package riposte

import (
	"time"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/engine/store"
)

func (r *rules) lag(d time.Duration) Lag { return Lag(min(r.ticks(d)*input.LagUnit, input.MaxLag)) }

// lagOf returns the lag that an input claims, within a limit.
func (r *rules) lagOf(in *input.Input, limit Lag) Lag {
	behind := min(Lag(in.Lag), limit)
	return lagOf(behind, min(behind, r.maxAhead)*Lag(in.Ahead)/input.FullyAhead)
}

// lagLimit returns the most lag that a player can honestly have: their round trip, and what the buffers at both ends
// need for their jitter, a few lost packets and slow frames. Claiming more would let them shoot where others once were.
func (a *Authority[W, I]) lagLimit(p *peer) Lag {
	const allowance = 120 * time.Millisecond
	stats := p.conn.Stats()
	snapshots := a.rules.duration(float64(3*a.rules.interval + 2*(a.rules.batch-1)))
	if p.stream != nil && p.stream.Rationed() {
		snapshots += 2 * maxSkip // a full link skips snapshots, and the client's buffer grows to match
	}
	return min(a.rules.lag(stats.RTT+4*stats.Jitter+snapshots+allowance), a.maxLag)
}

// drawnBy is the authority's look into the past. The row may be that of a sighting.
func (a *Authority[W, I]) drawnBy(t *store.Table, row *store.Row, viewer PlayerID, lag Lag, values []int64) bool {
	s := a.seatOf(viewer)
	if s == nil || s.peer == nil || s.peer.stream == nil {
		if row.Data != nil {
			t.Pack(values, row.Data)
		}
		return row.Data != nil
	}
	slot, identity, known := row.Slot, row.Identity, true
	if slot == store.NoSlot {
		slot, identity, known = a.world.tables[t.Number].Locate(row.ID)
	}
	if !known || t.PredictedBy(uint32(viewer), identity) {
		return false
	}
	now, ahead := float64(a.world.tick), min(lag.ahead(), a.rules.maxAhead).Ticks()
	moment := now - min(lag.behind(), a.maxLag+input.LagUnit).Ticks()
	floor := now - a.lagLimit(s.peer).Earlier().Ticks()
	at := func(values []int64, then float64) bool {
		// Extrapolation reads before the moment, and so before the floor, only by as much as it then moves the row on.
		return s.peer.stream.Drawn(values, t.Number, slot, identity, then, s.seen, int64(floor-max(moment-then, 0)))
	}
	return a.world.drawRow(t, values[:len(t.Columns)], moment, ahead, at)
}
