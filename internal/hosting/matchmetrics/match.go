package matchmetrics

import (
	"iter"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
)

// A Roster is the part of an authority that is measured.
type Roster interface {
	Players() iter.Seq[riposte.Player]
	Spectators() iter.Seq[riposte.Player]
	PlayerStats(riposte.PlayerID) (riposte.PlayerStats, bool)
}

// A Match is one match's part of the metrics. Its methods belong to the match's goroutine.
type Match struct {
	process *Process
	number  int
	roster  Roster
	opened  time.Time
	ticked  atomic.Int64 // the time of the last tick, since opened

	// These are made once, since ranging over an interface's iterator allocates.
	seats [2]iter.Seq[riposte.Player]
	visit func(riposte.Player) bool

	sampled              time.Duration
	counted              [roles]int
	missed, missedBefore map[riposte.PlayerID]uint64
	sent, received       tally
}

// A tally spares the counters that all cores share a write for each packet.
type tally struct{ packets, bytes int }

func (t *tally) count(p transport.Packet) { t.packets, t.bytes = t.packets+1, t.bytes+len(p.Data) }

func (t *tally) moveTo(f *flow) {
	f.packets.Add(uint64(t.packets))
	f.bytes.Add(uint64(t.bytes))
	*t = tally{}
}

// Tick is a runner's OnTiming. After a stall it counts every tick that fell due, or else a server that is far
// behind would show few late ticks.
func (m *Match) Tick(late, work time.Duration) {
	p, now := m.process, time.Since(m.opened)
	m.ticked.Store(int64(now))
	p.work.Observe(work.Seconds())
	for late = min(max(late, 0), StuckAfter); late >= 0; late -= p.interval {
		p.tick.Observe((late + work).Seconds())
		if late+work > p.interval {
			p.lateTicks.Add(1)
		}
	}
	m.sent.moveTo(&p.sent)
	m.received.moveTo(&p.received)
	if now-m.sampled >= time.Second {
		m.sampled = now
		m.sample()
	}
}

// Notice counts a join or the like.
func (m *Match) Notice(n riposte.Notice) {
	if int(n.Kind) < len(m.process.notices) {
		m.process.notices[n.Kind].Add(1)
	}
}

func (m *Match) sample() {
	m.missed, m.missedBefore = m.missedBefore, m.missed
	clear(m.missed)
	before := m.counted
	m.counted = [roles]int{}
	for _, seats := range m.seats {
		seats(m.visit)
	}
	for r, n := range m.counted {
		m.process.players[r].Add(int64(n - before[r]))
	}
}

func (m *Match) samplePlayer(p riposte.Player) bool {
	m.counted[roleOf(p)]++
	m.sampleConnection(p.ID)
	return true
}

func roleOf(p riposte.Player) role {
	switch {
	case p.Bot:
		return bot
	case p.Away:
		return away
	case p.Spectator:
		return watching
	}
	return playing
}

func (m *Match) sampleConnection(id riposte.PlayerID) {
	stats, connected := m.roster.PlayerStats(id)
	if !connected {
		return
	}
	m.process.rtt.Observe(stats.RTT.Seconds())
	m.process.loss.Observe(stats.Loss)
	missed := stats.MissedInputs
	m.missed[id] = missed
	if missed >= m.missedBefore[id] { // or else it is a new connection's count
		missed -= m.missedBefore[id]
	}
	m.process.missedInputs.Add(missed)
}

// Close takes the match and its players out of the gauges.
func (m *Match) Close() {
	for r, n := range m.counted {
		m.process.players[r].Add(int64(-n))
	}
	m.counted = [roles]int{}
	m.sent.moveTo(&m.process.sent)
	m.received.moveTo(&m.process.received)
	m.process.forget(m)
}

// Count returns a link whose packets are counted.
func (m *Match) Count(link transport.Link) transport.Link {
	c := &countedLink{Link: link, match: m}
	c.counting = func(p transport.Packet) {
		m.received.count(p)
		c.deliver(p)
	}
	return c
}

type countedLink struct {
	transport.Link
	match             *Match
	deliver, counting func(transport.Packet)
}

func (c *countedLink) Receive(deliver func(transport.Packet)) error {
	c.deliver = deliver
	return c.Link.Receive(c.counting)
}

func (c *countedLink) Send(p transport.Packet) {
	c.match.sent.count(p)
	c.Link.Send(p)
}
