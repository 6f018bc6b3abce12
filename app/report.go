package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app/internal/inspector"
	"github.com/riposte-net/riposte/ripostetest"
)

// A simReport is the page that sim --report writes. Its draft is made before the run, so that a bad path wastes no
// time, and replaces an earlier report only once it is whole.
type simReport struct {
	draft   *os.File // nil if none was asked for
	monitor *inspector.Monitor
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
	var err error
	r.draft, err = os.CreateTemp(filepath.Dir(path), ".report-*")
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err // the draft's name would only puzzle
		}
		return nil, fmt.Errorf("--report: cannot write %s: %w", path, err)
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

func (r *simReport) discard() {
	if r.draft != nil {
		_ = r.draft.Close()
		_ = os.Remove(r.draft.Name())
	}
}

func (inv *invocation[W, I]) writeReport(r *simReport, flags simFlags, figures ripostetest.Figures, own Figures) error {
	if r.draft == nil {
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
		_, err = r.draft.Write(page)
	}
	err = cmp.Or(err, r.draft.Chmod(0o644), r.draft.Close())
	if err == nil {
		err = os.Rename(r.draft.Name(), flags.Report)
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
