package agones

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte/internal/hosting/agones/agonestest"
	"github.com/riposte-net/riposte/lobby"
)

type status = agonestest.Status

// A pod is a server and its sidecar, in virtual time.
type pod struct {
	*testing.T
	*agonestest.GameServer
	sidecar *Sidecar
	stuck   atomic.Bool
	people  atomic.Int32
	retired chan string
}

func inPod(t *testing.T, story func(*pod)) {
	synctest.Test(t, func(t *testing.T) {
		p := &pod{T: t, GameServer: agonestest.NewGameServer("203.0.113.7", 7042), retired: make(chan string, 2)}
		p.sidecar = open(endpoint{url: "http://sidecar.test", transport: p}, Server{
			Healthy: func() bool { return !p.stuck.Load() },
			People:  func() int { return int(p.people.Load()) },
			Retire:  func(reason string) { p.retired <- reason },
		}, slog.New(slog.DiscardHandler))
		defer p.sidecar.Close()
		story(p)
	})
}

func (p *pod) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	p.ServeHTTP(w, r)
	return w.Result(), nil
}

func (p *pod) ready() {
	p.Helper()
	expect(p.T, "ready", p.sidecar.Ready(p.Context(), lobby.Listing{Game: "duel"}), nil)
}

func (p *pod) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (p *pod) pingsIn(d time.Duration) (n int) {
	p.wait(0)
	p.With(func(s *status) { s.Pings = 0 })
	p.wait(d)
	p.With(func(s *status) { n = s.Pings })
	return n
}

func (p *pod) allocated() bool {
	select {
	case <-p.sidecar.Allocated():
		return true
	default:
		return false
	}
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func expectError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}

func TestServerIsReadyThenAllocatedThenRetiredWhenEmpty(t *testing.T) {
	inPod(t, func(p *pod) {
		p.ready()
		p.wait(5 * time.Minute)
		expect(p.T, "unwanted", []any{p.State(), p.allocated(), len(p.retired)}, "[Ready false 0]")

		p.With(func(s *status) { s.State = "Allocated" })
		p.wait(pollInterval)
		expect(p.T, "allocated", p.allocated(), true)
		p.people.Store(1)
		p.wait(5 * time.Minute)
		p.people.Store(0)
		p.wait(idleLimit - 2*time.Second)
		expect(p.T, "retirements before the limit", len(p.retired), 0)
		p.wait(time.Minute)
		expect(p.T, "retirements after it", len(p.retired), 1)

		p.sidecar.Shutdown()
		expect(p.T, "at the end", []any{p.State(), p.pingsIn(time.Minute)}, "[Shutdown 0]")
	})
}

func TestPlayerWhoWalksInAllocatesTheServer(t *testing.T) {
	inPod(t, func(p *pod) {
		p.ready()
		p.With(func(s *status) { s.Down = true })
		p.people.Store(1)
		p.wait(10 * time.Second)
		p.With(func(s *status) { s.Down = false })
		p.wait(time.Second)
		expect(p.T, "once the sidecar is back", []any{p.State(), p.allocated()}, "[Allocated true]")
	})
}

func TestFleetRetiresAServerInUseWhichStaysHealthy(t *testing.T) {
	inPod(t, func(p *pod) {
		p.people.Store(1)
		p.ready()
		p.With(func(s *status) { s.Labels[retireLabel] = "true" })
		p.wait(2 * time.Second)
		expect(p.T, "retirements", len(p.retired), 1)
		expect(p.T, "pings while it drains", p.pingsIn(10*time.Second), 5)
	})
}

func TestLabelsAreReadUnderEitherName(t *testing.T) {
	for _, name := range []string{"object_meta", "objectMeta"} {
		var g gameServer
		err := json.Unmarshal(fmt.Appendf(nil, `{%q: {"labels": {"riposte-retire": "true"}}}`, name), &g)
		expect(t, name, []any{g.unwanted(), err}, "[true <nil>]")
	}
}

func TestStuckServerStopsItsPings(t *testing.T) {
	inPod(t, func(p *pod) {
		expect(p.T, "pings", p.pingsIn(10*time.Second), 5)
		p.stuck.Store(true)
		expect(p.T, "pings while stuck", p.pingsIn(10*time.Second), 0)
	})
}

func TestReadyKeepsAnEarlierAllocation(t *testing.T) {
	inPod(t, func(p *pod) {
		p.With(func(s *status) { s.State = "Allocated" })
		p.ready()
		expect(p.T, "state", p.State(), "Allocated")
	})
}

func TestPlaceWaitsForTheSidecarAndAnAddress(t *testing.T) {
	inPod(t, func(p *pod) {
		p.With(func(s *status) { s.Down, s.Address = true, "" })
		_, err := p.sidecar.Place(p.Context())
		expectError(p.T, err, "after 1m0s: GET http://sidecar.test/gameserver: status 503: connection refused")

		time.AfterFunc(10*time.Second, func() { p.With(func(s *status) { s.Down = false }) })
		time.AfterFunc(20*time.Second, func() { p.With(func(s *status) { s.Address = "node.example" }) })
		place, err := p.sidecar.Place(p.Context())
		expect(p.T, "place", []any{place, err}, "[{node.example 7042 7042} <nil>]")
	})
}

func TestPlaceFindsTheGamesPorts(t *testing.T) {
	for names, want := range map[string]string{
		"default":                   "{203.0.113.7 1 1}",
		"default-tcp default-udp":   "{203.0.113.7 2 1}",
		"metrics game-udp game-tcp": "{203.0.113.7 2 3}",
		"game-tcp":                  "give it one named game",
		"":                          "give it one named game",
	} {
		inPod(t, func(p *pod) {
			p.With(func(s *status) {
				s.Ports = nil
				for i, name := range strings.Fields(names) {
					s.Ports = append(s.Ports, agonestest.Port{Name: name, Port: i + 1})
				}
			})
			if got := fmt.Sprint(p.sidecar.Place(p.Context())); !strings.Contains(got, want) {
				p.Errorf("ports %q: got %s, want %s", names, got, want)
			}
		})
	}
}

func TestOpenNeedsTheSidecarsPort(t *testing.T) {
	for _, port := range []string{"", "0", "65536", "80/x"} {
		t.Setenv("AGONES_SDK_HTTP_PORT", port)
		_, err := Open(Server{}, nil)
		expectError(t, err, "this is no Agones GameServer")
	}
}
