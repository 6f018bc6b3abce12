// Package matchmetrics keeps the Prometheus metrics of a process's matches, and notices one that is stuck.
//
// No label names a match or a player, so a server has the same series however many come and go.
package matchmetrics

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/hosting/metrics"
)

// StuckAfter is how long a match may go without a tick. By then its players' connections have timed out.
const StuckAfter = 10 * time.Second

// A role is a row of riposte_players.
type role int

const (
	playing role = iota
	watching
	away
	bot
	roles
)

var (
	roleLabels   = [roles]string{playing: "player", watching: "spectator", away: "away", bot: "bot"}
	noticeLabels = [...]string{
		riposte.Joined: "joined", riposte.Left: "left", riposte.TimedOut: "timed_out", riposte.Kicked: "kicked",
		riposte.Dropped: "dropped", riposte.Resumed: "resumed",
	}
	// tickShares are the bounds of the histograms of ticks, in ticks, so that one is the deadline at any rate.
	tickShares = []float64{1.0 / 256, 1.0 / 128, 1.0 / 64, 1.0 / 32, 1.0 / 16, 0.125, 0.25, 0.375, 0.5, 0.75, 1, 2, 4, 16}
)

// A Process is the metrics that its matches add to. Any goroutine may use it.
type Process struct {
	registry *metrics.Registry
	interval time.Duration

	opened, failed, lateTicks, missedInputs atomic.Uint64
	tick, work, rtt, loss                   *metrics.Histogram
	players                                 [roles]atomic.Int64
	notices                                 [len(noticeLabels)]atomic.Uint64
	sent, received                          flow

	mu      sync.Mutex
	matches []*Match
}

// A flow is one direction of traffic.
type flow struct{ packets, bytes atomic.Uint64 }

// New registers the metrics of a game that has a tick in each interval.
func New(registry *metrics.Registry, interval time.Duration) *Process {
	ticks := make([]float64, len(tickShares))
	for i, share := range tickShares {
		ticks[i] = math.Round(share*interval.Seconds()*1e6) / 1e6
	}
	p := &Process{
		registry: registry, interval: interval,
		tick: metrics.NewHistogram(ticks...), work: metrics.NewHistogram(ticks...),
		rtt:  metrics.NewHistogram(0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1),
		loss: metrics.NewHistogram(0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5),
	}
	registry.Add(p.write)
	p.Gauge("matches", "Matches that are open.", func() int {
		p.mu.Lock()
		defer p.mu.Unlock()
		return len(p.matches)
	})
	return p
}

// Gauge adds a figure that is read at each scrape, on any goroutine.
func (p *Process) Gauge(name, help string, read func() int) {
	p.registry.Add(func(page *metrics.Page) { page.Gauge(prefix+name, help, float64(read())) })
}

// Failed counts a panic.
func (p *Process) Failed() { p.failed.Add(1) }

// Stuck returns an error if a match has had no tick for StuckAfter. Go cannot end a goroutine, so only a restart will.
func (p *Process) Stuck() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.matches {
		if silence := time.Since(m.opened) - time.Duration(m.ticked.Load()); silence > StuckAfter {
			return fmt.Errorf("match %d has had no tick for %v", m.number, silence.Truncate(time.Second))
		}
	}
	return nil
}

// Open counts a match until its Close.
func (p *Process) Open(number int, roster Roster) *Match {
	m := &Match{process: p, number: number, roster: roster, opened: time.Now()}
	m.missed, m.missedBefore = map[riposte.PlayerID]uint64{}, map[riposte.PlayerID]uint64{}
	m.seats[0], m.seats[1], m.visit = roster.Players(), roster.Spectators(), m.samplePlayer
	p.opened.Add(1)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.matches = append(p.matches, m)
	return m
}

func (p *Process) forget(m *Match) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.matches = slices.DeleteFunc(p.matches, func(other *Match) bool { return other == m })
}

const prefix = "riposte_"

func (p *Process) write(page *metrics.Page) {
	counter := func(name, help string, n *atomic.Uint64, labels ...metrics.Label) {
		page.Counter(prefix+name, help, float64(n.Load()), labels...)
	}
	counter("matches_failed_total", "Matches that a panic in the game has ended.", &p.failed)
	counter("matches_opened_total", "Matches that have opened.", &p.opened)
	counter("late_ticks_total", "Ticks that ended after the next was due.", &p.lateTicks)
	counter("missed_inputs_total", "Ticks that ran without a connected player's input.", &p.missedInputs)
	page.Histogram(prefix+"tick_seconds", "From when a tick was due until its packets had left.", p.tick)
	page.Histogram(prefix+"tick_work_seconds", "The same, from when it began.", p.work)
	page.Histogram(prefix+"rtt_seconds", "Each connection's round trip, once a second.", p.rtt)
	page.Histogram(prefix+"loss_ratio", "The share of recent packets lost to each connection, once a second.", p.loss)
	for direction, f := range map[string]*flow{"sent": &p.sent, "received": &p.received} {
		counter(direction+"_packets_total", "Packets that matches have "+direction+".", &f.packets)
		counter(direction+"_bytes_total", "Their bytes, without IP, UDP or a browser's headers.", &f.bytes)
	}
	for r, label := range roleLabels {
		page.Gauge(prefix+"players", "Seats that are taken.", float64(p.players[r].Load()),
			metrics.Label{Name: "role", Value: label})
	}
	for kind, label := range noticeLabels {
		counter("player_events_total", "Joins, leaves and the like.", &p.notices[kind],
			metrics.Label{Name: "event", Value: label})
	}
}
