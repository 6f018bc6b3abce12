//go:build e2e

package main

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/games/soldier/internal/setup"
	"github.com/riposte-net/riposte/internal/testing/browsertest"
	"github.com/riposte-net/riposte/internal/testing/steamtest"
)

func steamUser(s *steamtest.Steam) []string {
	return []string{fmt.Sprint("--steam=", steamtest.App), "--steam-library=" + s.Library()}
}

// findAndPlay lists the one match that flags lead to, and plays in it: first as a stranger, and then by its id.
func findAndPlay(t *testing.T, server *terminal, id string, flags ...string) {
	var table bytes.Buffer
	if err := app.Run(t.Context(), setup.Program(), append([]string{"matches"}, flags...), &table, &table); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(id + ` +Friday night +\S+ +(?i:cinder) +0/\d+ +no `).Match(table.Bytes()) {
		t.Errorf("the list is\n%s", &table)
	}
	t.Log("\n" + table.String())
	for _, which := range []string{"--join=", "--join=" + id} {
		got := figures(t, append([]string{"bots", "--players=2", "--duration=1s", which}, flags...)...)
		within(t, got, "joined", 2, 2)
		within(t, got, "disconnects", 0, 0)
		within(t, got, "snapshots", 2, 1e6)
	}
	server.await(`joined.*Client`)
}

func TestAServerListsItselfOnSteamAndAClientFindsItAndPlays(t *testing.T) {
	steam := steamtest.New(t)
	server := serve(t, append([]string{"serve", "--match-name=Friday night", "--map=cinder"}, steamUser(steam)...)...)
	id := server.await(`on Steam as lobby (\d+)`)
	findAndPlay(t, server, id, steamUser(steam)...)

	steam.Set(id, "key", strings.Repeat("E", 43))
	err := app.Run(t.Context(), setup.Program(), append([]string{"bots", "--players=1", "--duration=1s"},
		steamUser(steam)...), io.Discard, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "key") {
		t.Errorf("joining a server whose key is not the listed one: %v", err)
	}
}

func TestAServerIsFoundOnItsNetworkWithNoLobby(t *testing.T) {
	browsertest.Isolated(t, func(string) {
		server := serve(t, "serve", "--lan", "--match-name=Friday night", "--map=cinder")
		findAndPlay(t, server, server.await(`with --lan.* (\w{8})$`), "--lan")
	})
}

func TestSteamMistakesAreExplained(t *testing.T) {
	const host = "serve --listen=127.0.0.1:0 "
	for args, words := range map[string]string{
		host + "--steam=480":                        "or name it with --steam-library",
		host + "--steam=480 --advertise=::1":        "needs an IPv4 address",
		"bots --steam=480":                          "libsteam_api.so",
		"bots --steam=480 --lan":                    "one of --lan and --steam",
		"bots --steam=480 --lobby=http://127.0.0.1": "leave out --lobby",
		"matches": "one of --lan and --steam",
	} {
		err := app.Run(t.Context(), setup.Program(), strings.Fields(args), io.Discard, io.Discard)
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: the error is %v, want the words %q", args, err, words)
		}
	}
}
