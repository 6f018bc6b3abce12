package main

import (
	"io"
	"net"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/hosting/metrics"
	"github.com/riposte-net/riposte/internal/matchmaking/server"
)

func TestRelayIsOfferedOnlyToThoseWhoCanReachIt(t *testing.T) {
	flags := relayFlags{RelayAllocations: 1, RelayRate: 1, RelayPlayerRate: 1}
	var config server.Config
	stop, _, err := flags.start(&config, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, new(metrics.Registry))
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	near := config.ICE(server.Holder{LobbyHost: "localhost"})
	if len(near) != 2 || !strings.HasPrefix(near[1].URLs[0], "turn:127.0.0.1:") || near[1].Credential == "" {
		t.Errorf("a player on this machine was offered %+v", near)
	}
	if far := config.ICE(server.Holder{LobbyHost: "lobby.example"}); far != nil {
		t.Errorf("a player behind a proxy was offered %+v", far)
	}
	for dialled, want := range map[string]string{"lobby.example": "lobby.example", "127.0.0.1": ""} {
		if got := flags.nameFor(server.Holder{LobbyHost: dialled}, netip.MustParseAddr("10.0.0.1")); got != want {
			t.Errorf("one who dialled %s was sent to %q, want %q", dialled, got, want)
		}
	}
}

func TestRelayNamesMistakes(t *testing.T) {
	t.Setenv("RIPOSTE_TURN_SECRET", "")
	for flags, want := range map[string]string{
		"--relay-ports 9":                  "want a range",
		"--relay-rate 0":                   "rates from 1",
		"--relay-allow 10.0.0.1":           "--relay-allow",
		"--relay-listen nowhere":           "want HOST:PORT",
		"--relay-ip ::1":                   "both be IPv4",
		"--turn turn:127.0.0.1":            "needs the secret",
		"--turn stun:127.0.0.1 --no-relay": "can't be used together",
	} {
		args := append([]string{"lobby", "--listen", "127.0.0.1:0", "--key", filepath.Join(t.TempDir(), "key")},
			strings.Fields(flags)...)
		err := run(t.Context(), args, console{io.Discard, io.Discard})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}
