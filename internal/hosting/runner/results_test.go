package runner_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/engine/protocol"
	"github.com/riposte-net/riposte/internal/hosting/runner"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

type round struct{ Number int }

func (r *round) Describe(f *riposte.Fields) { riposte.Int(f, &r.Number, 0, 1<<20) }

type league struct{ Rounds riposte.Results[round] }

// A season reports a round at every tick, to a host that has one successor if it migrates.
type season struct {
	*riposte.Authority[league, struct{}]
	config          runner.Config
	stop            context.CancelFunc
	reported, taken []int
	inStep          func()
}

func (s *season) take() {
	for _, r := range s.World().Rounds.Take() {
		s.taken = append(s.taken, r.Number)
	}
}

// playSeason returns the host's error, once prepare's settings have ended the match.
func playSeason(t *testing.T, successors int, prepare func(*season)) (*season, error) {
	s := &season{inStep: func() {}}
	game := &riposte.Game[league, struct{}]{
		Name: "league", Version: "1", Bot: func(*riposte.View[league]) struct{} { return struct{}{} },
		Step: func(sim *riposte.Sim[league, struct{}]) {
			s.reported = append(s.reported, int(sim.Tick))
			sim.World.Rounds.Report(round{int(sim.Tick)})
			s.inStep()
		},
	}
	hostEnd, playerEnd, server := play.Pipe()
	player, host := riposte.ClientConfig{Server: server}, riposte.AuthorityConfig{}
	private.Edit(&player).Hello.Role, private.Edit(&host).Successors = protocol.Standby, successors
	guest, err := play.Join(game, playerEnd, player)
	if err == nil {
		s.Authority, err = riposte.NewAuthority(game, host)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer guest.Close()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	s.stop, s.config.Links = stop, []transport.Link{hostEnd}
	prepare(s)
	result := make(chan error, 1)
	go func() { result <- runner.NewHost(s.Authority, s.config).Run(ctx) }()
	visit, leave := context.WithTimeout(t.Context(), 10*time.Second)
	defer leave()
	_ = guest.RunBot(visit, nil) // it ends with the host's goodbye
	return s, <-result
}

func (s *season) at(tick riposte.Tick, f func()) func() {
	return func() {
		if s.Tick() == tick {
			f()
		}
	}
}

func TestEveryResultIsHandedOutHoweverTheMatchEnds(t *testing.T) {
	fail := func() { panic("a fault") }
	for ending, prepare := range map[string]func(*season){
		"a stop":            func(s *season) { s.inStep = s.at(100, s.stop) },
		"a panic in Step":   func(s *season) { s.inStep = s.at(100, fail) },
		"a panic in OnTick": func(s *season) { s.OnTick(s.at(100, fail)) },
		"a hand-over": func(s *season) {
			s.inStep, s.config.OnStop = s.at(100, s.stop), func(error) bool { private.Get(s.Authority).HandOver(); return true }
		},
	} {
		for place, watch := range map[string]func(*season){
			"OnTick":   func(s *season) { s.OnTick(s.take) },
			"OnUpdate": func(s *season) { s.config.OnUpdate = s.take },
		} {
			for successors := range 2 {
				synctest.Test(t, func(t *testing.T) {
					s, err := playSeason(t, successors, func(s *season) { prepare(s); watch(s) })
					if err != nil && !errors.Is(err, runner.ErrPanic) {
						t.Fatal(err)
					}
					if len(s.reported) < 100 || !slices.Equal(s.taken, s.reported) {
						t.Errorf("after %s with %d successors, %s took %d of %d", ending, successors, place,
							len(s.taken), len(s.reported))
					}
				})
			}
		}
	}
}

func TestAReplacedHostKeepsBackTheResultsThatNoSuccessorHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := playSeason(t, 1, func(s *season) {
			s.inStep, s.config.OnStop = s.at(100, s.stop), func(error) bool { private.Get(s.Authority).Resign(); return true }
			s.OnTick(s.take)
		})
		if n := len(s.taken); err != nil || n < 80 || n >= len(s.reported) {
			t.Errorf("it took %d of %d, and ended with %v", n, len(s.reported), err)
		}
	})
}
