package app

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/hosting/inspector"
)

func (s *server[W, I]) openInspector() error {
	s.admin.Mount(inspector.Site{Title: s.Title, Matches: s.inspected}.Handler())
	return nil
}

// inspect gives a match its monitor.
func (m *match[W, I]) inspect() error {
	m.monitor = inspector.Live(m.authority, m.tickRate())
	m.authority.OnTick(m.monitor.Tick)
	m.timers = append(m.timers, func(_, work time.Duration) { m.monitor.Worked(work) })
	return nil
}

// inspected lists the matches for the inspector, whose kicks and bans are the host's own orders.
func (s *server[W, I]) inspected() (all []inspector.Match) {
	type order = func(context.Context, string) (string, error)
	byNumber := func(run order) func(context.Context, riposte.PlayerID, string) (string, error) {
		return func(ctx context.Context, id riposte.PlayerID, reason string) (string, error) {
			return run(ctx, fmt.Sprintf("%d %s", id, reason))
		}
	}
	for _, m := range s.matches() {
		all = append(all, inspector.Match{
			ID: strconv.Itoa(m.number), Monitor: m.monitor, Log: m.log, Kick: byNumber(m.kick), Ban: byNumber(m.ban),
		})
	}
	return all
}
