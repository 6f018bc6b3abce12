package metrics

import (
	"runtime"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"time"
)

// Runtime writes the Go runtime's figures, under the names that Prometheus' client gives them.
func Runtime(p *Page) {
	threads, _ := runtime.ThreadCreateProfile(nil)
	p.Gauge("go_info", "The version of Go.", 1, Label{"version", runtime.Version()})
	p.Gauge("go_goroutines", "Goroutines that exist.", float64(runtime.NumGoroutine()))
	p.Gauge("go_threads", "Threads that have been made.", float64(threads))
	for _, m := range []struct{ name, source, help string }{
		{"go_gc_heap_live_bytes", "/gc/heap/live:bytes", "The heap that the last collection found live."},
		{"go_gc_gogc_percent", "/gc/gogc:percent", "GOGC."},
		{"go_gc_gomemlimit_bytes", "/gc/gomemlimit:bytes", "GOMEMLIMIT."},
		{"go_sched_gomaxprocs_threads", "/sched/gomaxprocs:threads", "GOMAXPROCS."},
	} {
		sample := []runtimemetrics.Sample{{Name: m.source}}
		runtimemetrics.Read(sample)
		p.Gauge(m.name, m.help, float64(sample[0].Value.Uint64()))
	}
	writePauses(p)
	writeMemory(p)
}

func writePauses(p *Page) {
	const name, quarters = "go_gc_duration_seconds", 4
	stats := debug.GCStats{PauseQuantiles: make([]time.Duration, quarters+1)}
	debug.ReadGCStats(&stats)
	p.describe(name, "How long collections stopped the world.", "summary")
	for i, pause := range stats.PauseQuantiles {
		p.sample(name, pause.Seconds(), Label{"quantile", number(float64(i) / quarters)})
	}
	p.sample(name+"_sum", stats.PauseTotal.Seconds())
	p.sample(name+"_count", float64(stats.NumGC))
}

func writeMemory(p *Page) {
	const prefix, help = "go_memstats_", "See runtime.MemStats."
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	p.Counter(prefix+"alloc_bytes_total", help, float64(m.TotalAlloc))
	p.Counter(prefix+"mallocs_total", help, float64(m.Mallocs))
	p.Counter(prefix+"frees_total", help, float64(m.Frees))
	p.Gauge(prefix+"heap_objects", help, float64(m.HeapObjects))
	p.Gauge(prefix+"last_gc_time_seconds", help, float64(m.LastGC)/1e9)
	for name, size := range map[string]uint64{
		"alloc": m.Alloc, "sys": m.Sys, "next_gc": m.NextGC,
		"heap_alloc": m.HeapAlloc, "heap_sys": m.HeapSys, "heap_idle": m.HeapIdle, "heap_inuse": m.HeapInuse,
		"heap_released": m.HeapReleased, "stack_inuse": m.StackInuse, "stack_sys": m.StackSys,
		"mspan_inuse": m.MSpanInuse, "mspan_sys": m.MSpanSys, "mcache_inuse": m.MCacheInuse, "mcache_sys": m.MCacheSys,
		"buck_hash_sys": m.BuckHashSys, "gc_sys": m.GCSys, "other_sys": m.OtherSys,
	} {
		p.Gauge(prefix+name+"_bytes", help, float64(size))
	}
}
