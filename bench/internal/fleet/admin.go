//go:build linux

package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
)

// Ask makes a request of the server's admin address. With an order it is a POST of that, as JSON.
func (s *Server) Ask(ctx context.Context, path string, order any) ([]byte, error) {
	method, body := http.MethodGet, []byte(nil)
	if order != nil {
		method = http.MethodPost
		body, _ = json.Marshal(order) // orders are plain structs
	}
	request, err := http.NewRequestWithContext(ctx, method, s.admin+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, cmp.Or(s.Alive(), err)
	}
	defer reply.Body.Close()
	body, err = io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: /%s: %s: %.200s", s, path, reply.Status, body)
	}
	return body, err
}

// Metrics are values by series, such as `riposte_players{role="away"}`.
type Metrics map[string]float64

// Metrics scrapes the server.
func (s *Server) Metrics(ctx context.Context) (Metrics, error) {
	page, err := s.Ask(ctx, "metrics", nil)
	if err != nil {
		return nil, err
	}
	m := Metrics{}
	for line := range strings.Lines(string(page)) {
		if space := strings.LastIndexByte(line, ' '); space > 0 && line[0] != '#' {
			m[line[:space]], err = strconv.ParseFloat(strings.TrimSpace(line[space:]), 64)
			if err != nil {
				return nil, fmt.Errorf("%s: a metric: %w", s, err)
			}
		}
	}
	return m, nil
}

// Of returns a series' value, or NaN if there is none, so that a metric which is renamed passes no check.
func (m Metrics) Of(series string) float64 {
	if value, ok := m[series]; ok {
		return value
	}
	return math.NaN()
}

// Since returns what each counter has added to an earlier scrape.
func (m Metrics) Since(before Metrics) Metrics {
	added := Metrics{}
	for series, value := range m {
		added[series] = value - before[series]
	}
	return added
}

// Bound returns the least bound of a histogram's buckets that has the share q of its values at or below it.
func (m Metrics) Bound(histogram string, q float64) float64 {
	least := math.Inf(1)
	for series, count := range m {
		if text, ok := strings.CutPrefix(series, histogram+`_bucket{le="`); ok && count >= q*m.Of(histogram+"_count") {
			bound, _ := strconv.ParseFloat(strings.TrimSuffix(text, `"}`), 64) // Prometheus wrote it
			least = min(least, bound)
		}
	}
	return least
}

// A Seat is a player in one of a server's matches.
type Seat struct {
	Match  string `json:"match"`
	Player uint32 `json:"player"`
}

// Seats returns those that the server's inspector lists.
func (s *Server) Seats(ctx context.Context) (seats []Seat, err error) {
	type match struct {
		ID      string
		Players []struct{ ID uint32 }
	}
	look := func(id string) (state struct {
		Matches []match
		Match   match
	}) {
		page, failed := s.Ask(ctx, "inspector/state?match="+id, nil)
		err = cmp.Or(err, failed, json.Unmarshal(page, &state))
		return state
	}
	for _, listed := range look("").Matches {
		m := look(listed.ID).Match
		for _, p := range m.Players {
			seats = append(seats, Seat{m.ID, p.ID})
		}
	}
	return seats, err
}
