//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/riposte-net/riposte/bench/internal/trial"
	"github.com/riposte-net/riposte/netsim"
)

func init() {
	register[latencyBench]("latency", "Delivery time and bytes of reliable messages at 100 ms and 5% loss.")
}

type latencyBench struct {
	Links    int           `default:"5" range:"1,20" help:"Links for each peer, each with its own losses. All run at once."`
	Duration time.Duration `default:"90s" range:"100ms,1h" help:"How long each link carries messages."`
	Seed     uint64        `default:"1" help:"Seed of the first link's losses."`
}

type latencyReport struct {
	P50      map[string]float64    `json:"p50_ms"`
	P99      map[string]float64    `json:"p99_ms"`
	P99Range map[string][2]float64 `json:"p99_range_ms"`
	Bytes    map[string]float64    `json:"bytes"`
	// CleanBytes is Riposte's on the same link without loss.
	CleanBytes float64 `json:"clean_bytes"`
	peers      []trial.Peer
}

func (b *latencyBench) measure(ctx context.Context) (report, error) {
	peers, done, err := withENet(ctx, trial.Riposte, trial.KCP, trial.KCPFEC, trial.QUIC)
	if err != nil {
		return nil, err
	}
	defer done()

	group, ctx := errgroup.WithContext(ctx)
	start := func(p trial.Peer, loss float64, links int) []trial.Delivery {
		way := netsim.Direction{Delay: 50 * time.Millisecond, Loss: loss}
		results := make([]trial.Delivery, links)
		for i := range results {
			stream := trial.Stream{
				Rate: 60, Duration: b.Duration, Seed: b.Seed + uint64(i),
				Conditions: netsim.Conditions{Up: way, Down: way},
			}
			group.Go(func() (err error) {
				results[i], err = stream.Run(ctx, p)
				return err
			})
		}
		return results
	}
	clean, lossy := start(trial.Riposte, 0, 1), map[string][]trial.Delivery{}
	for _, p := range peers {
		lossy[p.Name] = start(p, 0.05, b.Links)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return newLatencyReport(peers, lossy, clean[0]), nil
}

func newLatencyReport(peers []trial.Peer, lossy map[string][]trial.Delivery, clean trial.Delivery) *latencyReport {
	r := &latencyReport{
		P50: map[string]float64{}, P99: map[string]float64{}, P99Range: map[string][2]float64{},
		Bytes: map[string]float64{}, CleanBytes: clean.Bytes, peers: peers,
	}
	p50 := func(d trial.Delivery) float64 { return milliseconds(quantile(d.Delays, 0.5)) }
	p99 := func(d trial.Delivery) float64 { return milliseconds(quantile(d.Delays, 0.99)) }
	for name, links := range lossy {
		r.P50[name], r.P99[name] = median(links, p50), median(links, p99)
		r.P99Range[name] = [2]float64{quantileOf(links, 0, p99), quantileOf(links, 1, p99)}
		r.Bytes[name] = median(links, func(d trial.Delivery) float64 { return d.Bytes })
	}
	return r
}

func (r *latencyReport) table(w io.Writer) {
	fmt.Fprintln(w, "peer\tp50, ms\tp99, ms\trange of p99\tbytes a message")
	for _, p := range r.peers {
		span := r.P99Range[p.Name]
		fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.0f-%.0f\t%.1f\n",
			p.Name, r.P50[p.Name], r.P99[p.Name], span[0], span[1], r.Bytes[p.Name])
	}
	fmt.Fprintf(w, "\nWithout loss, riposte spends %.1f bytes.\n", r.CleanBytes)
}
