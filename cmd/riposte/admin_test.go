package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

func TestLobbyLogsJSONAndCountsWhatItHolds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stderr, done := make(lines, 64), make(chan error, 1)
	args := []string{"lobby", "--listen", "127.0.0.1:0", "--key", filepath.Join(t.TempDir(), "key"), "--log", "json"}
	go func() {
		done <- run(ctx, args, console{io.Discard, stderr})
		close(stderr)
	}()
	logged := func(prefix string) string {
		for line := range stderr {
			var record struct{ Msg string }
			if err := json.Unmarshal([]byte(line), &record); err != nil {
				t.Fatalf("%v: %s", err, line)
			}
			if rest, ok := strings.CutPrefix(record.Msg, prefix); ok {
				return rest
			}
		}
		t.Fatalf("the lobby ended without logging %q: %v", prefix, <-done)
		return ""
	}
	link, metrics := logged("Lobby at "), logged("Metrics at ")
	get := func(url string) string {
		reply, err := http.Get(url)
		must(0, err)
		defer reply.Body.Close()
		return string(must(io.ReadAll(reply.Body)))
	}

	host := must(lobby.Dial(ctx, lobby.Config{URL: link, Key: must(transport.NewKey(nil))}))
	defer host.Close()
	must(host.Host(ctx, lobby.Listing{Game: "duel", Seats: 2}))
	logged("match listed")
	get(must(lobby.ParseInvitation(link)).Lobby + "/v1/matches/nothing")
	page := get(metrics)
	for _, want := range []string{
		"lobby_sockets 1", "lobby_matches 1", "lobby_listed_matches 1", "lobby_requests_total 1", "lobby_store_up 1",
		`lobby_refusals_total{code="not-found"} 1`, `lobby_refusals_total{code="other"} 0`, "relay_allocations 0",
	} {
		if !strings.Contains(page, "\nriposte_"+want+"\n") {
			t.Errorf("the metrics lack riposte_%s", want)
		}
	}
	if ready := get(strings.TrimSuffix(metrics, "metrics") + "readyz"); ready != "ok\n" {
		t.Errorf("readyz says %q", ready)
	}
	cancel()
	if <-done != nil {
		t.Error("the lobby did not stop cleanly")
	}
}

func TestALobbyWhoseLogIsNotReadGoesOnServing(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	log, stderr := io.Pipe()
	done := make(chan error)
	args := []string{"lobby", "--listen", "127.0.0.1:0", "--key", filepath.Join(t.TempDir(), "key")}
	go func() { done <- run(ctx, args, console{io.Discard, stderr}) }()
	var link string
	must(fmt.Fscanf(log, "Lobby at %s\n", &link))

	host := must(lobby.Dial(ctx, lobby.Config{URL: link, Key: must(transport.NewKey(nil))}))
	defer host.Close()
	must(host.Host(ctx, lobby.Listing{Game: "duel", Seats: 2}))
	if page := must(host.List(ctx, lobby.Filter{})); len(page.Matches) != 1 {
		t.Errorf("the list is %v", page)
	}
	cancel()
	must(0, errors.Join(log.Close(), <-done))
}
