package inspector

import (
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

const (
	ipAndUDP = 28
	// missMemory is for how many ticks a missed input is remembered, which is longer than its correction takes to come.
	missMemory = 1024
)

// A trackedPlayer is somebody whom a monitor follows.
type trackedPlayer struct {
	riposte.Player
	seen riposte.Tick
	left bool

	stats   riposte.PlayerStats // the latest
	missed  [missMemory]bool    // by tick
	sums    playerSums
	history ring[playerSample] // a bot has none

	imposed netsim.Conditions // as ordered
	applied netsim.Conditions // and as the link has them
	at      transport.Addr    // for this address
}

// playerSums covers the ticks since the last sample at which the player was connected.
type playerSums struct {
	ticks, waiting, missed, corrections int
	rtt, jitter                         time.Duration
	loss, down, up                      float64
}

type playerSample struct {
	ping, jitter, loss, missed, down, up, buffer, corrections float32
}

func newTrackedPlayer(p riposte.Player) *trackedPlayer {
	s := &trackedPlayer{Player: p}
	if !p.Bot {
		s.history = newRing[playerSample](keptSamples)
	}
	return s
}

// observe takes a tick's figures, and returns the bytes since the last.
func (s *trackedPlayer) observe(now riposte.PlayerStats, tick riposte.Tick) (down, up float64) {
	was := s.stats
	if was.PacketsSent == 0 || now.PacketsSent < was.PacketsSent || now.PacketsReceived < was.PacketsReceived {
		was = now // it is another connection
	}
	down = float64(now.BytesSent - was.BytesSent + ipAndUDP*(now.PacketsSent-was.PacketsSent))
	up = float64(now.BytesReceived - was.BytesReceived + ipAndUDP*(now.PacketsReceived-was.PacketsReceived))
	s.stats, s.missed[tick%missMemory] = now, now.MissedInputs > was.MissedInputs

	t := &s.sums
	t.ticks, t.waiting, t.down, t.up = t.ticks+1, t.waiting+now.InputsWaiting, t.down+down, t.up+up
	t.rtt, t.jitter, t.loss = t.rtt+now.RTT, t.jitter+now.Jitter, t.loss+now.Loss
	if s.missed[tick%missMemory] {
		t.missed++
	}
	return down, up
}

// missedAny reports whether a tick after since, and up to until, ran without the player's input.
func (s *trackedPlayer) missedAny(since, until riposte.Tick) bool {
	for tick := max(since, s.seen-missMemory) + 1; tick <= min(until, s.seen); tick++ {
		if s.missed[tick%missMemory] {
			return true
		}
	}
	return false
}

// sample closes a period. With no connected tick in it, each figure is 0/0, which is a gap in its graph.
func (s *trackedPlayer) sample(tickRate int, traced bool) {
	t := s.sums
	ticks := float32(t.ticks)
	seconds := ticks / float32(tickRate)
	sample := playerSample{
		ping: millis(t.rtt) / ticks, jitter: millis(t.jitter) / ticks,
		loss: 100 * float32(t.loss) / ticks, missed: 100 * float32(t.missed) / ticks,
		down: float32(t.down) / seconds, up: float32(t.up) / seconds,
		buffer: float32(t.waiting) / ticks, corrections: gap,
	}
	if traced {
		sample.corrections = float32(t.corrections) / seconds
	}
	s.sums = playerSums{}
	s.history.add(sample)
}
