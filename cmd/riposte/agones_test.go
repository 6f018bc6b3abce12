package main

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/hosting/agones/agonestest"
	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

func TestLobbyAsksAgonesForAServerBeforeAPlayerHosts(t *testing.T) {
	server := agonestest.NewGameServer("127.0.0.1", 7777)
	server.With(func(s *agonestest.Status) { s.State, s.Labels["agones.dev/sdk-riposte-game"] = "Ready", "duel" })
	link, stop := startLobby(t, "--listen", "127.0.0.1:0", "--key", filepath.Join(t.TempDir(), "key"),
		"--agones", "--agones-account", agonestest.StartCluster(t, server))
	defer stop()
	dial := func() *lobby.Client {
		c := must(lobby.Dial(t.Context(), lobby.Config{URL: link.String(), Key: must(transport.NewKey(nil))}))
		t.Cleanup(wire.MemberOf(c).Abandon)
		return c
	}
	host, player, seated := dial(), dial(), make(chan lobby.Match, 1)
	go func() {
		match, _ := player.Quick(t.Context(), lobby.Filter{Game: "duel"}, &lobby.Listing{Game: "duel", Seats: 2})
		seated <- match
	}()
	server.Await(t, "Allocated")
	listed := must(host.Host(t.Context(), lobby.Listing{Game: "duel", Seats: 2, Dedicated: true}))
	if match := <-seated; match.ID != listed.ID {
		t.Errorf("the player is in %+v, and not on the server", match)
	}
}

func TestLobbyOutsideAPodRefusesAgones(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for flag, want := range map[string]string{"--agones": "no Kubernetes pod", "--agones-account=a": "needs --agones"} {
		err := run(t.Context(), []string{"lobby", flag}, console{io.Discard, io.Discard})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, which lacks %q", flag, err, want)
		}
	}
}
