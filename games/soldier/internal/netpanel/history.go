package netpanel

import (
	"time"

	"github.com/riposte-net/riposte"
)

const (
	sampleEvery = 250 * time.Millisecond
	samples     = 40
	headerBytes = 28 // of IP and UDP
)

// series is the last ten seconds of a figure, oldest first.
type series [samples]float64

func (s *series) add(v float64) {
	copy(s[:], s[1:])
	s[samples-1] = v
}

func (s *series) last() float64 { return s[samples-1] }

// lastSecond is steadier than last, for a figure that is to be read.
func (s *series) lastSecond() (mean float64) {
	const n = int(time.Second / sampleEvery)
	for _, v := range s[samples-n:] {
		mean += v / float64(n)
	}
	return mean
}

// history turns a connection's totals into rates.
type history struct {
	ping        series // ms
	loss        series // percent
	down, up    series // kB/s
	corrections series // a second

	stats riposte.ClientStats // at the last sample
	at    time.Time
}

func (h *history) record(stats riposte.ClientStats, now time.Time) {
	elapsed := now.Sub(h.at)
	if elapsed < sampleEvery {
		return
	}
	before := h.stats
	h.stats, h.at = stats, now
	rate := func(total, earlier uint64) float64 {
		if total < earlier { // a resumed connection counts from nothing
			return 0
		}
		return float64(total-earlier) / elapsed.Seconds()
	}
	kilobytes := func(bytes, packets float64) float64 { return (bytes + headerBytes*packets) / 1000 }
	h.ping.add(stats.RTT.Seconds() * 1000)
	h.loss.add(stats.Loss * 100)
	h.down.add(kilobytes(
		rate(stats.BytesReceived, before.BytesReceived), rate(stats.PacketsReceived, before.PacketsReceived)))
	h.up.add(kilobytes(rate(stats.BytesSent, before.BytesSent), rate(stats.PacketsSent, before.PacketsSent)))
	h.corrections.add(rate(stats.Corrections, before.Corrections))
}
