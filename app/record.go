package app

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/app/internal/spool"
	"github.com/riposte-net/riposte/ripostetest"
)

type recordFlag struct {
	Record string `file:"" placeholder:"FILE" help:"Write a replay of each match. A name that is taken gets a number."`
}

// replays returns the files to record to, or nil if none were asked for.
func (f recordFlag) replays() (*spool.Series, error) {
	if f.Record == "" {
		return nil, nil
	}
	series := &spool.Series{Path: f.Record}
	if err := series.Check(); err != nil {
		return nil, fmt.Errorf("--record: %w", err)
	}
	return series, nil
}

// A tape is a match's recording, on its way to a file. Whatever goes wrong with it is logged, and the match goes on.
type tape struct {
	recording *riposte.Recording // nil unless it is running
	file      *spool.Writer
	log       *slog.Logger
	failure   error
}

func startTape[W, I any](series *spool.Series, a *riposte.Authority[W, I], log *slog.Logger) *tape {
	t := new(tape)
	file, err := series.Create()
	if err == nil {
		t.file, t.log = spool.New(file), log.With("file", file.Name())
		t.recording, err = a.Record(t.file)
		if err != nil {
			_ = t.file.Close() // it holds nothing
		}
	}
	t.failure = err
	if err != nil {
		log.Warn("the match is not being recorded", "cause", err)
	} else {
		t.log.Info("recording")
	}
	return t
}

// watch notices that the recording has stopped. It never waits.
func (t *tape) watch() {
	if t.recording != nil {
		t.warn(t.recording.Err())
	}
}

func (t *tape) close() {
	if t.recording != nil {
		t.warn(cmp.Or(t.recording.Close(), t.file.Close()))
	}
}

func (t *tape) warn(cause error) {
	if cause != nil && t.failure == nil {
		t.failure = cause
		t.log.Warn("the recording stopped early, and plays up to its last whole second", "cause", cause)
	}
}

func (s *server[W, I]) prepareReplays() (err error) {
	s.replays, err = s.flags.replays()
	return err
}

func (m *match[W, I]) record() error {
	if m.replays != nil {
		t := startTape(m.replays, m.authority, m.log)
		m.clerks, m.closers = append(m.clerks, t.watch), append(m.closers, t.close)
	}
	return nil
}

// recordSim has a simulated match recorded, if the flag asks. It returns what ends the recording, and tells
// whether that is whole.
func (inv *invocation[W, I]) recordSim(flag recordFlag, config *ripostetest.SimConfig[W, I]) (func() error, error) {
	series, err := flag.replays()
	if series == nil {
		return func() error { return nil }, err
	}
	t, before := new(tape), config.OnStart
	config.OnStart = func(a *riposte.Authority[W, I]) error {
		t = startTape(series, a, inv.log)
		if before != nil {
			return before(a)
		}
		return nil
	}
	return func() error {
		t.close()
		if t.failure != nil {
			return fmt.Errorf("--record: %w", t.failure)
		}
		return nil
	}, nil
}
