//go:build e2e

package main

import (
	"net/http/httptest"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/internal/matchmaking/server"
)

// A match is eight players, each in a process of their own, and two of the host's bots.
type match struct {
	t      *testing.T
	host   *process
	guests []*process
}

func newMatch(t *testing.T) *match {
	lobby, err := server.New(server.Config{})
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(lobby)
	t.Cleanup(func() { lobby.Close(); web.Close() })
	m := &match{t: t}
	m.host = start(t, "play", "--lobby", web.URL, "--migrate", "--listen=127.0.0.1:0", "--map=highfall", "--bots=2")
	m.host.await(t, "the host", func(n news) bool { return n.joined })
	for range 7 {
		m.guests = append(m.guests, start(t, "bots", "--lobby", web.URL, "--players=1", "--duration=10m"))
	}
	for _, guest := range m.guests {
		guest.await(t, "a guest", func(n news) bool { return n.joined })
	}
	m.playASecond()
	return m
}

func (m *match) playASecond() {
	from := m.host.latest().ran
	m.host.await(m.t, "a second of play", func(n news) bool { return n.ran > max(from, n.began)+rules.TickRate })
}

// lose signals the host, and waits until every guest is playing again with another.
func (m *match) lose(how syscall.Signal) {
	t := m.t
	t.Helper()
	before := make([]news, len(m.guests))
	for i, guest := range m.guests {
		before[i] = guest.latest()
	}
	sent := time.Now()
	m.host.signal(t, how)
	var successors []*process
	var took time.Duration
	for i, guest := range m.guests {
		after := guest.await(t, "a guest to play again", func(n news) bool { return n.returns > before[i].returns })
		took = max(took, after.returned.Sub(sent))
		if after.lostID {
			t.Error("a guest has another id")
		}
		if after.takeovers > before[i].takeovers {
			successors = append(successors, guest)
		}
	}
	if len(successors) != 1 {
		t.Fatalf("%d guests took the match over", len(successors))
	}
	lost := time.Duration(m.host.latest().ran-successors[0].latest().began) * time.Second / rules.TickRate
	t.Logf("timing: %v: %d were playing again after %v, and lost %v", how, len(m.guests),
		took.Round(time.Millisecond), lost.Round(time.Millisecond))
	if lost < 0 || lost > 0 && how == syscall.SIGINT {
		t.Error("a host that quits must lose no play, and no successor may be ahead of its host")
	}
	m.host = successors[0]
	m.guests = slices.DeleteFunc(m.guests, func(p *process) bool { return p == m.host })
}

func TestAMatchOutlivesOneKilledHostAfterAnother(t *testing.T) {
	m := newMatch(t)
	m.lose(syscall.SIGKILL)
	m.lose(syscall.SIGKILL)
	m.playASecond()
}

func TestAHostThatQuitsLosesNothing(t *testing.T) {
	m := newMatch(t)
	for range 2 { // play, and then bots
		old := m.host
		m.lose(syscall.SIGINT)
		old.await(t, "the old host to exit", func(n news) bool { return n.exited })
		if !old.cmd.ProcessState.Success() {
			t.Errorf("the old host ended with %v", old.cmd.ProcessState)
		}
		m.playASecond()
	}
}

func TestAFrozenHostIsKeptAtFirstAndThenReplaced(t *testing.T) {
	m := newMatch(t)
	frozen := m.host
	frozen.signal(t, syscall.SIGSTOP)
	time.Sleep(2 * time.Second)
	frozen.signal(t, syscall.SIGCONT)
	m.playASecond()
	m.playASecond()
	if slices.ContainsFunc(m.guests, func(p *process) bool { return p.latest().takeovers > 0 }) {
		t.Fatal("a host that was silent for two seconds was replaced")
	}

	m.lose(syscall.SIGSTOP)
	frozen.signal(t, syscall.SIGCONT)
	if frozen.await(t, "the old host to rejoin", func(n news) bool { return n.returns == 1 }).lostID {
		t.Error("the old host has another id")
	}
	m.playASecond()
}
