package app

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/files"
	"github.com/riposte-net/riposte/internal/hosting/inspector"
	"github.com/riposte-net/riposte/ripostetest"
)

// A simReport is the page that sim --report writes. Its path is tried before the run, so that a bad one wastes no time.
type simReport struct {
	monitor *inspector.Monitor // nil if none was asked for
}

func (inv *invocation[W, I]) tickRate() int { return cmp.Or(inv.Game.TickRate, 60) }

// openReport adds a monitor to a simulation, unless the path is empty.
func (inv *invocation[W, I]) openReport(path string, config *ripostetest.SimConfig[W, I]) (*simReport, error) {
	r := new(simReport)
	if path == "" {
		return r, nil
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, mistake("--report: %s is not a file: give a name such as run.html", path)
	}
	if err := files.Writable(path); err != nil {
		return nil, fmt.Errorf("--report: %w", err)
	}
	earlier := *config
	config.OnStart = func(a *riposte.Authority[W, I]) error {
		r.monitor = inspector.Simulated(a, inv.tickRate(), config.Duration)
		if earlier.OnStart != nil {
			return earlier.OnStart(a)
		}
		return nil
	}
	config.OnTick = func(tick riposte.Tick, w *W) {
		r.monitor.Tick()
		if earlier.OnTick != nil {
			earlier.OnTick(tick, w)
		}
	}
	config.OnWork = func(d time.Duration) { r.monitor.Worked(d) }
	config.OnCorrection = func(c riposte.Correction) { r.monitor.Corrected(c) }
	return r, nil
}

func (inv *invocation[W, I]) writeReport(r *simReport, flags simFlags, figures ripostetest.Figures, own Figures) error {
	if r.monitor == nil {
		return nil
	}
	figures.Traffic = nil // it is drawn
	all, err := merged(figures, own)
	if err != nil {
		return err
	}
	run := inspector.Run{Settings: flags.describe()}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		run.Figures = append(run.Figures, [2]string{key, fmt.Sprint(rounded(all[key]))})
	}
	page, err := r.monitor.Report(inv.Title, run)
	if err == nil {
		err = files.Write(flags.Report, page, 0o644)
	}
	if err != nil {
		return fmt.Errorf("--report: %w", err)
	}
	inv.note("Wrote %s", flags.Report)
	return nil
}

// describe gives the flags that decide a run's figures, apart from the game's own.
func (f simFlags) describe() string {
	line := fmt.Sprintf("sim --players %d --duration %v --seed %d --net %v", f.Players, f.Duration, f.Seed, f.Net)
	if f.Extrapolate {
		line += " --extrapolate"
	}
	if f.NoLagCompensation {
		line += " --no-lag-compensation"
	}
	return line
}
