package ripostetest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/ripostetest"
)

// forgiving keeps a match's failure, and lets the test go on.
type forgiving struct {
	*testing.T
	failure string
}

func (f *forgiving) Fatalf(format string, args ...any) { f.failure = fmt.Sprintf(format, args...) }

func TestTimePassesAfterTheMatchHasEnded(t *testing.T) {
	for name, end := range map[string]func(*authority){
		"Abort":    func(a *authority) { a.Abort("broken") },
		"Close":    func(a *authority) { a.Close("over") },
		"Resign":   func(a *authority) { private.Get(a).Resign() },
		"HandOver": func(a *authority) { private.Get(a).HandOver() },
	} {
		f := &forgiving{T: t}
		m := ripostetest.NewMatch(f, ledgerGame(60))
		end(m.Authority())
		m.Run(time.Second)
		m.RunUntil(time.Minute, func() bool { return m.Client(0).Err() != nil })
		if f.failure != "" || m.Converged() == nil {
			t.Errorf("%s: the failure is %q, or the match converged with nobody in it", name, f.failure)
		}
		m.Join()
		if f.failure == "" {
			t.Errorf("%s: a player could still join", name)
		}
	}
}

func TestMatchOutlivesItsHostAtAnyTickRate(t *testing.T) {
	for _, rate := range []int{1, 10, 67, 240} {
		m := ripostetest.NewMatch(t, ledgerGame(rate), ripostetest.Players(3), ripostetest.Migrate(2),
			ripostetest.Net("rtt=60ms"), ripostetest.FrameRate(60))
		m.Run(10 * time.Second)
		if m.Host() != ripostetest.FirstHost {
			t.Errorf("at %d ticks a second, a live host was replaced", rate)
		}
		id := m.ID(2)
		m.KillHost()
		m.RunUntil(15*time.Second, m.Migrated)
		if err := m.Converged(); err != nil || m.ID(2) != id {
			t.Errorf("at %d ticks a second, player %d became %d, and Converged gave %v", rate, id, m.ID(2), err)
		}
	}
}

type scores struct{ Ticks riposte.Results[number] }

func TestTheLastResultsAreHandedOutWhenTheMatchEnds(t *testing.T) {
	reported, taken := 0, 0
	game := &riposte.Game[scores, struct{}]{Name: "scores", Step: func(s *riposte.Sim[scores, struct{}]) {
		reported++
		s.World.Ticks.Report(number{})
	}}
	m := ripostetest.NewMatch(t, game, ripostetest.Players(2), ripostetest.Migrate(2), ripostetest.Net("rtt=200ms"))
	a := m.Authority()
	a.OnTick(func() {
		for range a.World().Ticks.Take() {
			taken++
		}
	})
	m.Run(2 * time.Second)
	if taken >= reported {
		t.Fatalf("no result of %d waits for a successor", reported)
	}
	a.Abort("broken")
	m.RunUntil(time.Minute, a.Done)
	if taken != reported {
		t.Errorf("%d of %d results were handed out", taken, reported)
	}
}
