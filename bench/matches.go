//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/riposte-net/riposte/bench/internal/fleet"
	"github.com/riposte-net/riposte/bench/internal/trial"
)

func init() {
	register[matchesBench]("matches", "How many full matches of Soldier Fight one core carries.")
}

const (
	matchSeats, matchTickRate = 16, 60
	// sightedClients are few, since each costs the load's core as much as several blind ones.
	sightedClients = 8
	headerBytes    = 28 // of IP and UDP
)

type matchesBench struct {
	From     int           `default:"20" range:"1,256" help:"The first number of matches to try."`
	Step     int           `default:"2" range:"1,256" help:"How many more, or fewer, the next run has."`
	Most     int           `default:"64" range:"1,256" help:"The last number to try."`
	Compare  int           `default:"3" range:"0,256" help:"First run so many with and without blind clients; 0 leaves that out."`
	WarmUp   time.Duration `default:"30s" range:"0,1h" help:"Play that is not measured, once all have joined."`
	Duration time.Duration `default:"1m" range:"1s,1h" help:"Time measured in each run."`
	Profile  string        `placeholder:"FILE" help:"Write the server's CPU profile of the last run."`
}

// A hosting is how one server fared with some number of matches.
type hosting struct {
	Matches int `json:"matches"`
	Sighted int `json:"sighted"`
	// Late is the share of ticks that ended after the next was due, and P99 the bound of the bucket that holds the p99.
	Late float64 `json:"late_share"`
	P99  float64 `json:"p99_under_ms"`
	// CPU and LoadCPU are shares of a core.
	CPU      float64 `json:"cpu_share"`
	LoadCPU  float64 `json:"load_cpu_share"`
	Resident float64 `json:"resident_mb"`
	// The rest is for a player, and with headers.
	PacketsUp float64 `json:"up_packets_per_s"`
	Up        float64 `json:"up_bytes_per_s"`
	Down      float64 `json:"down_bytes_per_s"`
}

// limit names what did not keep up, if anything. A server that was sent too little has proved nothing.
func (h hosting) limit() string {
	switch {
	case !(h.Late <= 0.01):
		return "server"
	case !(h.PacketsUp >= 0.95*matchTickRate):
		return "load"
	}
	return ""
}

type matchesReport struct {
	// Matches is the most that kept up, and Limit what failed with more: "server", "load" or, at --most, nothing.
	Matches  int       `json:"matches"`
	Limit    string    `json:"limit"`
	Runs     []hosting `json:"runs"`
	Compared []hosting `json:"compared"`
}

func (b *matchesBench) measure(ctx context.Context) (report, error) {
	if b.From > b.Most {
		return nil, fmt.Errorf("--from is %d: give no more than --most, %d", b.From, b.Most)
	}
	programs, err := fleet.Build(ctx, fleet.Soldier)
	if err != nil {
		return nil, err
	}
	defer programs.Close()
	r := new(matchesReport)
	for i := 0; b.Compare > 0 && i < 2; i++ {
		h, err := b.host(ctx, programs, b.Compare, [...]int{b.Compare * matchSeats, sightedClients}[i])
		if err != nil {
			return nil, err
		}
		r.Compared = append(r.Compared, h)
	}
	return r, r.search(b, func(matches int) (hosting, error) { return b.host(ctx, programs, matches, sightedClients) })
}

// search steps up or down until it has a run that keeps up beside one that does not.
func (r *matchesReport) search(b *matchesBench, host func(matches int) (hosting, error)) error {
	for n := b.From; n >= 1 && n <= b.Most && (r.Matches == 0 || r.Limit == ""); {
		h, err := host(n)
		if err != nil {
			return err
		}
		r.Runs = append(r.Runs, h)
		if h.limit() == "" {
			r.Matches, n = n, n+b.Step
		} else {
			r.Limit, n = h.limit(), n-b.Step
		}
	}
	return nil
}

// host runs a server on one processor, and its players on the others.
func (b *matchesBench) host(ctx context.Context, programs *fleet.Fleet, matches, sighted int) (hosting, error) {
	_, one, others, err := trial.Processors()
	if err != nil {
		return hosting{}, err
	}
	server, err := programs.Serve(ctx, one, fleet.Soldier, "serve", "--matches", max(matches, 2),
		"--max-players", matchSeats)
	if err != nil {
		return hosting{}, err
	}
	defer server.Kill()
	load, err := programs.Bots(ctx, others, matches*matchSeats, "--join", server.Address, "--sighted", sighted)
	if err != nil {
		return hosting{}, err
	}
	defer load.Kill()
	if err := fleet.Sleep(ctx, b.WarmUp); err != nil {
		return hosting{}, err
	}
	h := hosting{Matches: matches, Sighted: sighted}
	if err := b.watch(ctx, server, load, &h); err != nil {
		return h, err
	}
	fmt.Fprintf(os.Stderr, "%d matches: %.2f%% of ticks late, %.0f%% of the core\n", matches, 100*h.Late, 100*h.CPU)
	return h, nil
}

func (b *matchesBench) watch(ctx context.Context, server *fleet.Server, load *fleet.Process, h *hosting) error {
	before, err := server.Metrics(ctx)
	if err != nil {
		return err
	}
	began, serverCPU, loadCPU := time.Now(), server.CPU(), load.CPU()
	if err := b.wait(ctx, server); err != nil {
		return err
	}
	after, err := server.Metrics(ctx)
	err = cmp.Or(err, load.Alive())
	if err != nil {
		return err
	}
	seconds, added, players := time.Since(began).Seconds(), after.Since(before), float64(h.Matches*matchSeats)
	if got := after.Of(`riposte_players{role="player"}`); got != players {
		return fmt.Errorf("the server has %v of its %v players", got, players)
	}
	h.CPU, h.LoadCPU = (server.CPU()-serverCPU).Seconds()/seconds, (load.CPU()-loadCPU).Seconds()/seconds
	h.Late = added.Of("riposte_late_ticks_total") / added.Of("riposte_tick_seconds_count")
	h.P99 = 1000 * min(added.Bound("riposte_tick_seconds", 0.99), seconds) // JSON has no infinity
	h.Resident = after.Of("process_resident_memory_bytes") / 1e6
	each := func(counter string) float64 { return added.Of("riposte_"+counter+"_total") / seconds / players }
	h.PacketsUp = each("received_packets")
	h.Up, h.Down = each("received_bytes")+headerBytes*h.PacketsUp, each("sent_bytes")+headerBytes*each("sent_packets")
	return nil
}

func (b *matchesBench) wait(ctx context.Context, server *fleet.Server) error {
	if b.Profile == "" {
		return fleet.Sleep(ctx, b.Duration)
	}
	profile, err := server.Ask(ctx, fmt.Sprintf("debug/pprof/profile?seconds=%.0f", b.Duration.Seconds()), nil)
	if err != nil {
		return err
	}
	return os.WriteFile(b.Profile, profile, 0o644)
}

func (r *matchesReport) table(w io.Writer) {
	fmt.Fprintln(w, "matches\tsighted\tlate\tp99 under\tserver's core\tresident\tload's core\tpackets up\tB/s up\tdown")
	for _, runs := range [][]hosting{r.Compared, r.Runs} {
		for _, h := range runs {
			fmt.Fprintf(w, "%d\t%d\t%.2f%%\t%.1f ms\t%.1f%%\t%.0f MB\t%.0f%%\t%.1f\t%.0f\t%.0f\n",
				h.Matches, h.Sighted, 100*h.Late, h.P99, 100*h.CPU, h.Resident, 100*h.LoadCPU, h.PacketsUp, h.Up, h.Down)
		}
	}
	fmt.Fprintf(w, "\nOne core carries %d matches. %s\n", r.Matches, map[string]string{
		"":       "No more were tried.",
		"server": "With more, over 1% of ticks were late.",
		"load":   "With more, the clients fell behind, so it may carry more.",
	}[r.Limit])
}
