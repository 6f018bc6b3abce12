package metrics_test

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/riposte-net/riposte/internal/hosting/metrics"
)

func TestPrometheusReadsAScrapeAsItWasMeant(t *testing.T) {
	const awkward = "a \"b\" \\ c\n"
	h := metrics.NewHistogram(1, 2)
	for _, value := range []float64{0.5, 1, 1.5, 7} {
		h.Observe(value)
	}
	var r metrics.Registry
	r.Add(metrics.Runtime)
	r.Add(metrics.Process)
	r.Add(func(p *metrics.Page) {
		p.Counter("events_total", awkward, 1, metrics.Label{Name: "kind", Value: "plain"})
		p.Counter("events_total", awkward, 1<<50+1, metrics.Label{Name: "kind", Value: awkward})
		p.Histogram("seconds", "Times.", h)
	})
	parser := expfmt.NewTextParser(model.LegacyValidation)
	all, err := parser.TextToMetricFamilies(bytes.NewReader(r.Scrape()))
	if err != nil {
		t.Fatal(err)
	}
	events := all["events_total"]
	if m := events.GetMetric()[1]; events.GetHelp() != awkward || m.GetLabel()[0].GetValue() != awkward ||
		m.GetCounter().GetValue() != 1<<50+1 {
		t.Errorf("the counter is %v", events)
	}
	times := all["seconds"].GetMetric()[0].GetHistogram()
	for i, want := range []uint64{2, 3, 4} {
		if times.GetBucket()[i].GetCumulativeCount() != want || times.GetSampleCount() != 4 || times.GetSampleSum() != 10 {
			t.Errorf("the histogram is %v", times)
		}
	}
	gauges := []string{"go_goroutines", "go_memstats_heap_alloc_bytes", "go_sched_gomaxprocs_threads"}
	if runtime.GOOS == "linux" {
		gauges = append(gauges, "process_open_fds", "process_resident_memory_bytes")
	}
	for _, name := range gauges {
		if m := all[name].GetMetric(); len(m) != 1 || m[0].GetGauge().GetValue() <= 0 {
			t.Errorf("%s is %v", name, m)
		}
	}
}
