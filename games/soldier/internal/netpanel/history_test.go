package netpanel

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
)

func TestRatesCountHeadersAndSurviveANewConnection(t *testing.T) {
	var (
		h     history
		stats riposte.ClientStats
		now   = time.Unix(0, 0)
	)
	run := func(frames int) {
		for range frames {
			now = now.Add(20 * time.Millisecond)
			stats.PacketsReceived, stats.BytesReceived = stats.PacketsReceived+1, stats.BytesReceived+72
			h.record(stats, now)
		}
	}
	run(100)
	if math.Abs(h.down.lastSecond()-5) > 1e-9 {
		t.Errorf("50 packets a second of 72 bytes show as %v kB/s, want 5", h.down.lastSecond())
	}
	stats = riposte.ClientStats{}
	run(30)
	if h.down.lastSecond() > 5 {
		t.Errorf("after the totals began again the rate is %v kB/s", h.down.lastSecond())
	}
}
