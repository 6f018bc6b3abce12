package inspector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/netsim"
)

const (
	maxOrderBytes = 2048
	// orderTimeout is how long an order waits for a match that may be stuck.
	orderTimeout = 5 * time.Second
)

// A Match is one that is running.
type Match struct {
	ID      string
	Monitor *Monitor
	Log     *slog.Logger
	// Kick and Ban return what to tell the operator.
	Kick, Ban func(ctx context.Context, player riposte.PlayerID, reason string) (string, error)
}

// A Site is the live page for a process's matches. It trusts whoever can reach it.
type Site struct {
	Title   string
	Matches func() []Match
}

// Handler serves the page at /, and what the page asks for beside it.
func (s Site) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.servePage)
	mux.HandleFunc("GET /inspector/state", s.serveState)
	mux.Handle("POST /inspector/impose", s.handleOrder(impose))
	mux.Handle("POST /inspector/kick", s.handleOrder(kick))
	mux.Handle("POST /inspector/ban", s.handleOrder(ban))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		mux.ServeHTTP(w, r)
	})
}

func (s Site) servePage(w http.ResponseWriter, _ *http.Request) {
	page, err := render(nil)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(page)
}

// serveState answers with the match that is asked for or, if that has closed, with the first.
func (s Site) serveState(w http.ResponseWriter, r *http.Request) {
	matches, all := s.Matches(), state{Title: s.Title, Matches: []summary{}}
	for _, m := range matches {
		all.Matches = append(all.Matches, m.Monitor.summary(m.ID))
	}
	if len(matches) > 0 {
		m := matches[max(indexOf(matches, r.FormValue("match")), 0)]
		chosen, _ := strconv.ParseUint(r.FormValue("player"), 10, 32)
		all.Match = m.Monitor.look(m.ID, riposte.PlayerID(chosen))
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(all)
}

func indexOf(matches []Match, id string) int {
	return slices.IndexFunc(matches, func(m Match) bool { return m.ID == id })
}

// An order is something to do to a player. Its text is a reason, or network conditions.
type order struct {
	Match  string           `json:"match"`
	Player riposte.PlayerID `json:"player"`
	// Name, if it is given, must be the player's. A match that has closed and opened again reuses their number.
	Name string `json:"name"`
	Text string `json:"text"`
}

type action func(context.Context, Match, playerState, order) (answer string, err error)

func (s Site) handleOrder(act action) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		// Another site's page cannot send this type without asking first.
		if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
			http.Error(w, "an order must be application/json", http.StatusUnsupportedMediaType)
			return
		}
		var o order
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxOrderBytes)).Decode(&o); err != nil {
			http.Error(w, fmt.Sprintf("an order is up to %d bytes of JSON: %v", maxOrderBytes, err), http.StatusBadRequest)
			return
		}
		m, p, err := s.target(o)
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), orderTimeout)
		defer cancel()
		answer, err := act(ctx, m, p, o)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		fmt.Fprintln(w, answer)
	}
}

func (s Site) target(o order) (Match, playerState, error) {
	matches := s.Matches()
	i := indexOf(matches, o.Match)
	if i < 0 {
		return Match{}, playerState{}, fmt.Errorf("match %.40q is not running", o.Match)
	}
	p, ok := matches[i].Monitor.player(o.Player)
	if !ok || o.Name != "" && o.Name != p.Name {
		return Match{}, playerState{}, fmt.Errorf("player %d is not in the match", o.Player)
	}
	return matches[i], p, nil
}

func kick(ctx context.Context, m Match, p playerState, o order) (string, error) {
	return m.Kick(ctx, p.ID, strings.TrimSpace(o.Text))
}

func ban(ctx context.Context, m Match, p playerState, o order) (string, error) {
	return m.Ban(ctx, p.ID, strings.TrimSpace(o.Text))
}

func impose(_ context.Context, m Match, p playerState, o order) (string, error) {
	if p.Role == "bot" {
		return "", errors.New("a bot has no network")
	}
	conditions, err := netsim.Load(o.Text, func(string) (io.ReadCloser, error) {
		return nil, errors.New("the inspector opens no files: give a preset, or a list such as rtt=150ms,loss=5%")
	})
	if err != nil {
		return "", err
	}
	m.Monitor.impose(p.ID, conditions)
	m.Log.Info("imposed network conditions", "player", p.ID, "name", p.Name, "net", conditions)
	if conditions == (netsim.Conditions{}) {
		return fmt.Sprintf("%q has their own network again.", p.Name), nil
	}
	return fmt.Sprintf("Imposed %v on %q.", conditions, p.Name), nil
}
