// Package agonestest stands in for Agones, as its documentation describes the REST SDK and GameServerAllocation.
package agonestest

import (
	"encoding/json"
	"net/http"
	"regexp"
	"sync"
	"testing"
	"time"
)

// Status is all that is known of a GameServer.
type Status struct {
	State   string
	Address string
	Ports   []Port
	Labels  map[string]string
	Pings   int
	Down    bool // the sidecar fails every request
}

// A Port is one of a GameServer's.
type Port struct {
	Name string `json:"name"`
	Port int    `json:"port"`
}

// A GameServer serves what its sidecar would.
type GameServer struct {
	mu     sync.Mutex
	status Status
}

// NewGameServer returns one that has just been scheduled, with a port named game of protocol TCPUDP.
func NewGameServer(address string, port int) *GameServer {
	return &GameServer{status: Status{
		State: "Scheduled", Address: address, Labels: map[string]string{},
		Ports: []Port{{"game-tcp", port}, {"game-udp", port}},
	}}
}

// With reads or changes the status.
func (g *GameServer) With(do func(*Status)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	do(&g.status)
}

// State returns a name such as Ready.
func (g *GameServer) State() (state string) {
	g.With(func(s *Status) { state = s.State })
	return state
}

// Await waits for a state.
func (g *GameServer) Await(t *testing.T, state string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); g.State() != state; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the GameServer is %s, and never became %s", g.State(), state)
		}
	}
}

type object = map[string]any

var labelText = regexp.MustCompile(`^([A-Za-z0-9][-A-Za-z0-9_.]{0,61})?[A-Za-z0-9]$`)

func (g *GameServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.With(func(s *Status) {
		status, answer := s.answer(r)
		reply(w, status, answer)
	})
}

func (s *Status) answer(r *http.Request) (int, object) {
	var body struct{ Key, Value string }
	if s.Down {
		return http.StatusServiceUnavailable, object{"code": 14, "message": "connection refused"}
	} else if r.Method != http.MethodGet && json.NewDecoder(r.Body).Decode(&body) != nil {
		return http.StatusBadRequest, object{"code": 3, "message": "the body is not JSON"}
	}
	switch r.Method + " " + r.URL.Path {
	case "GET /gameserver":
		return http.StatusOK, object{
			"object_meta": object{"name": "stand-in", "generation": "1", "labels": s.Labels},
			"status":      object{"state": s.State, "address": s.Address, "ports": s.Ports},
		}
	case "PUT /metadata/label":
		if !labelText.MatchString("sdk-"+body.Key) || !labelText.MatchString(body.Value) {
			return http.StatusBadRequest, object{"code": 3, "message": "Kubernetes would refuse the label"}
		}
		s.Labels["agones.dev/sdk-"+body.Key] = body.Value
	case "POST /health":
		s.Pings++
	case "POST /ready":
		s.State = "Ready"
	case "POST /allocate":
		s.State = "Allocated"
	case "POST /shutdown":
		s.State = "Shutdown"
	default:
		return http.StatusNotFound, object{"code": 5, "message": "Not Found"}
	}
	return http.StatusOK, object{}
}

func reply(w http.ResponseWriter, status int, answer object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer)
}
