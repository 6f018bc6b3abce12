package app

import (
	"cmp"
	"time"

	"github.com/riposte-net/riposte/app/internal/vitals"
	"github.com/riposte-net/riposte/internal/hosting/admin"
	"github.com/riposte-net/riposte/transport"
)

// openAdmin comes before the other steps, so that they log as asked and a probe is answered while they run.
func (s *server[W, I]) openAdmin() (err error) {
	if err := s.flags.Operator.Check(); err != nil {
		return usageError{err}
	}
	s.logAs(s.flags.Operator)
	s.admin, err = admin.Open(s.flags.Operator, s.log)
	if err != nil {
		return err
	}
	rate := min(max(cmp.Or(s.Game.TickRate, 60), 1), 1000) // the authority will refuse one that is out of range
	s.vitals = vitals.New(s.admin.Metrics, time.Second/time.Duration(rate))
	s.admin.Health(s.vitals.Stuck)
	s.admin.Ready(s.ready)
	return nil
}

// announceAdmin makes the server ready, and adds the metrics that had to wait for its other parts.
func (s *server[W, I]) announceAdmin() {
	s.vitals.Gauge("max_matches", "The most matches that may be open.", func() int { return max(s.flags.Matches, 1) })
	s.vitals.Gauge("browser_sessions", "Pages that are connected.", s.site.Sessions)
	s.vitals.Gauge("draining", "1 once the server takes no new players.", func() int {
		if s.draining() {
			return 1
		}
		return 0
	})
	s.admin.Started()
	if s.admin.URL() != "" {
		s.say("Inspector and metrics at %s", s.admin.URL())
	}
}

// measure adds the match to the metrics, and replaces its links with ones that are counted.
func (m *match[W, I]) measure(links []transport.Link) {
	m.measured = m.vitals.Open(m.number, m.authority)
	m.timers, m.closers = append(m.timers, m.measured.Tick), append(m.closers, m.measured.Close)
	for i, link := range links {
		links[i] = m.measured.Count(link)
	}
}
