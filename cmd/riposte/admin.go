package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/riposte-net/riposte/internal/hosting/admin"
	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/internal/net/nat/relay"
)

// storePatience is how long a scrape waits for the store.
const storePatience = 2 * time.Second

// openAdmin returns a site that stops being ready when ctx ends.
func openAdmin(ctx context.Context, flags admin.Flags, log *slog.Logger) (*admin.Site, error) {
	if err := flags.Check(); err != nil {
		return nil, usageError{err}
	}
	site, err := admin.Open(flags, log)
	if err != nil {
		return nil, err
	}
	site.Ready(func() error {
		if ctx.Err() != nil {
			return errors.New("the lobby is shutting down")
		}
		return nil
	})
	return site, nil
}

// announce prints lines for people, or logs them if a program reads standard error.
func (c lobbyCommand) announce(out console, log *slog.Logger, site *admin.Site, lines ...string) {
	site.Started()
	if site.URL() != "" {
		lines = append(lines, "Metrics at "+site.URL()+"metrics")
	}
	for _, line := range lines {
		if c.Operator.LogsJSON() {
			log.Info(line)
		} else {
			fmt.Fprintln(out.stderr, line)
		}
	}
}

// A reading sends the metrics that are read at each scrape.
type reading chan<- prometheus.Metric

func (r reading) send(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	r <- prometheus.MustNewConstMetric(prometheus.NewDesc("riposte_"+name, help, nil, labels), kind, value)
}

func (r reading) gauge(name, help string, value int) {
	r.send(prometheus.GaugeValue, name, help, float64(value), nil)
}

func (r reading) counter(name, help string, value uint64, labels prometheus.Labels) {
	r.send(prometheus.CounterValue, name, help, float64(value), labels)
}

// A reader is a collector that describes nothing, since what it can read varies.
type reader func(reading)

func (reader) Describe(chan<- *prometheus.Desc)      {}
func (f reader) Collect(to chan<- prometheus.Metric) { f(to) }

func lobbyMetrics(s *server.Server) reader {
	return func(r reading) {
		ctx, cancel := context.WithTimeout(context.Background(), storePatience)
		defer cancel()
		stats, err := s.Stats(ctx)
		r.gauge("lobby_sockets", "WebSockets that are open.", stats.Sockets)
		r.counter("lobby_requests_total", "Requests on them, but for logins and heartbeats.", stats.Requests, nil)
		for code, n := range stats.Refusals {
			r.counter("lobby_refusals_total", "Refusals, on sockets and over HTTP.", n, prometheus.Labels{"code": code})
		}
		up := 0
		if err == nil {
			up = 1
			r.gauge("lobby_matches", "Matches in the store, with those that have just ended.", stats.Matches)
			r.gauge("lobby_listed_matches", "Those on public offer.", stats.Listed)
		}
		r.gauge("lobby_store_up", "1 if the store answered this scrape.", up)
	}
}

func relayMetrics(s *relay.Server) reader {
	return func(r reading) {
		stats := s.Stats()
		r.gauge("relay_allocations", "Ports that are being relayed.", stats.Allocations)
		r.counter("relay_bytes_total", "Bytes relayed.", stats.Bytes, nil)
		r.counter("relay_refused_allocations_total", "Allocations past a quota.", stats.Refused, nil)
		for reason, n := range map[string]uint64{"throttled": stats.Throttled, "blocked": stats.Blocked} {
			r.counter("relay_dropped_packets_total", "Packets past a rate, or for an address that is not allowed.", n,
				prometheus.Labels{"reason": reason})
		}
	}
}
