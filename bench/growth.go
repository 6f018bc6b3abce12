//go:build linux

package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/riposte-net/riposte/bench/internal/trial"
)

func init() {
	register[growthBench]("growth", "How a server's time and memory per client grow with ten times the clients.")
}

type growthBench struct {
	Clients  int           `default:"256" range:"1,400" help:"The smaller number of clients."`
	Rounds   int           `default:"5" range:"1,1000" help:"Runs of each size."`
	Duration time.Duration `default:"3s" range:"100ms,1m" help:"Time measured in each run."`
}

// A growth is one figure with few clients and with many.
type growth struct {
	Few   float64 `json:"few"`
	Many  float64 `json:"many"`
	Ratio float64 `json:"ratio"`
}

type growthReport struct {
	Clients   [2]int  `json:"clients"`
	CPU       growth  `json:"cpu_us"`
	Memory    growth  `json:"memory_bytes"`
	FloorCPU  growth  `json:"floor_cpu_us"`
	Delivered float64 `json:"delivered_share"`
}

func (b *growthBench) measure(ctx context.Context) (report, error) {
	few := trial.Load{Clients: b.Clients, Rate: 10, Duration: b.Duration}
	many := few
	many.Clients *= 10
	setups := []setup{{trial.Riposte, few}, {trial.Riposte, many}, {trial.Floor, few}, {trial.Floor, many}}
	costs, err := interleave(ctx, b.Rounds, setups)
	if err != nil {
		return nil, err
	}
	compare := func(p trial.Peer, figure func(trial.Cost) float64) growth {
		from, to := median(costs[setup{p, few}], figure), median(costs[setup{p, many}], figure)
		return growth{from, to, to / from}
	}
	r := &growthReport{
		Clients:   [2]int{few.Clients, many.Clients},
		CPU:       compare(trial.Riposte, cpu),
		Memory:    compare(trial.Riposte, func(c trial.Cost) float64 { return c.Heap }),
		FloorCPU:  compare(trial.Floor, cpu),
		Delivered: 1,
	}
	for _, runs := range costs {
		r.Delivered = min(r.Delivered, leastDelivered(runs))
	}
	return r, nil
}

func (r *growthReport) table(w io.Writer) {
	fmt.Fprintf(w, "clients\t%d\t%d\tratio\n", r.Clients[0], r.Clients[1])
	fmt.Fprintf(w, "µs a client-tick\t%.2f\t%.2f\t%.2f\n", r.CPU.Few, r.CPU.Many, r.CPU.Ratio)
	fmt.Fprintf(w, "the floor's\t%.2f\t%.2f\t%.2f\n", r.FloorCPU.Few, r.FloorCPU.Many, r.FloorCPU.Ratio)
	fmt.Fprintf(w, "bytes a client\t%.0f\t%.0f\t%.2f\n", r.Memory.Few, r.Memory.Many, r.Memory.Ratio)
	fmt.Fprintf(w, "\nAt worst, %.2f%% of the messages arrived.\n", 100*r.Delivered)
}
