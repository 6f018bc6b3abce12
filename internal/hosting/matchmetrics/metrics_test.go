package matchmetrics_test

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/hosting/matchmetrics"
	"github.com/riposte-net/riposte/internal/hosting/metrics"
	"github.com/riposte-net/riposte/transport"
)

const tick = 10 * time.Millisecond

// roster has a player, a bot, someone who is away and a spectator. Only the first has a connection.
type roster struct{ missed uint64 }

func (*roster) Players() iter.Seq[riposte.Player] {
	return slices.Values([]riposte.Player{{ID: 1}, {ID: 2, Bot: true}, {ID: 3, Away: true}})
}

func (*roster) Spectators() iter.Seq[riposte.Player] {
	return slices.Values([]riposte.Player{{ID: 4, Spectator: true}})
}

func (r *roster) PlayerStats(id riposte.PlayerID) (riposte.PlayerStats, bool) {
	return riposte.PlayerStats{MissedInputs: r.missed}, id == 1
}

// expect checks series by name and the value of their label. A histogram's value is its count.
func expect(t *testing.T, registry *metrics.Registry, want map[string]float64) {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(registry.Scrape()))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			name := strings.TrimPrefix(family.GetName(), "riposte_")
			for _, label := range m.GetLabel() {
				name += " " + label.GetValue()
			}
			got[name] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	for name, value := range want {
		if found, ok := got[name]; !ok || found != value {
			t.Errorf("%s is %v (%v), want %v", name, found, ok, value)
		}
	}
}

func TestEveryTickOfAStallIsCounted(t *testing.T) {
	registry := new(metrics.Registry)
	m := matchmetrics.New(registry, tick).Open(1, new(roster))
	m.Tick(0, tick/2)
	m.Tick(tick/2, tick*3/4)
	m.Tick(tick*7/2, tick/4) // four ticks, of which the last is in time
	expect(t, registry, map[string]float64{"tick_seconds": 6, "tick_work_seconds": 3, "late_ticks_total": 4})
}

func TestPlayersAreSummedOverMatchesUntilTheyClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry, seats := new(metrics.Registry), new(roster)
		p := matchmetrics.New(registry, tick)
		first, second := p.Open(1, seats), p.Open(2, new(roster))
		for _, seats.missed = range []uint64{5, 7, 1} { // the last is a new connection's
			time.Sleep(time.Second)
			first.Tick(0, 0)
			second.Tick(0, 0)
		}
		first.Notice(riposte.Notice{Kind: riposte.TimedOut})
		expect(t, registry, map[string]float64{
			"matches": 2, "players player": 2, "players bot": 2, "players away": 2, "players spectator": 2,
			"missed_inputs_total": 8, "rtt_seconds": 6, "player_events_total timed_out": 1,
		})
		first.Close()
		expect(t, registry, map[string]float64{"matches": 1, "matches_opened_total": 2, "players player": 1})
	})
}

func TestOneSilentMatchIsStuck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := matchmetrics.New(new(metrics.Registry), tick)
		lively, silent := p.Open(1, new(roster)), p.Open(2, new(roster))
		time.Sleep(matchmetrics.StuckAfter)
		if err := p.Stuck(); err != nil {
			t.Errorf("too soon: %v", err)
		}
		time.Sleep(time.Second)
		lively.Tick(0, 0)
		if err := p.Stuck(); err == nil || err.Error() != "match 2 has had no tick for 11s" {
			t.Errorf("got %v", err)
		}
		silent.Close()
		if p.Stuck() != nil {
			t.Error("a closed match is still stuck")
		}
	})
}

// echo receives one packet of three bytes each time.
type echo struct {
	transport.Link
	data [3]byte
}

func (e *echo) Receive(deliver func(transport.Packet)) error {
	deliver(transport.Packet{Data: e.data[:]})
	return nil
}

func (*echo) Send(transport.Packet) {}

func TestCountingAllocatesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := new(metrics.Registry)
		m := matchmetrics.New(registry, tick).Open(1, new(roster))
		link := m.Count(new(echo))
		reply := func(p transport.Packet) { link.Send(transport.Packet{Data: p.Data[:2]}) }
		allocations := testing.AllocsPerRun(9, func() {
			time.Sleep(time.Second)
			_ = link.Receive(reply)
			m.Tick(0, 0)
		})
		if allocations > 0 {
			t.Errorf("a tick allocates %v times", allocations)
		}
		expect(t, registry, map[string]float64{
			"received_packets_total": 10, "received_bytes_total": 30, "sent_packets_total": 10, "sent_bytes_total": 20,
		})
	})
}
