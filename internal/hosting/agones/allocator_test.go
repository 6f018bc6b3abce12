package agones

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/hosting/agones/agonestest"
	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/lobby"
)

func TestOnlyAServerThatPassesTheFilterIsAllocated(t *testing.T) {
	long := strings.Repeat("v", wire.MaxLong-1)
	var server *agonestest.GameServer
	inPod(t, func(p *pod) {
		server = p.GameServer
		l := lobby.Listing{Game: "Épée & co", Version: long + "1", Mode: "ctf", Map: "-", Region: "eu"}
		expect(p.T, "ready", p.sidecar.Ready(p.Context(), l), nil)
	})
	a, err := NewAllocator(agonestest.StartCluster(t, server))
	expect(t, "error", err, nil)
	for _, step := range []struct {
		filter lobby.Filter
		found  bool
	}{
		{lobby.Filter{Game: "duel"}, false},
		{lobby.Filter{Game: "Épée & co", Version: long + "2"}, false},
		{lobby.Filter{Game: "Épée & co", Region: "us"}, false},
		{lobby.Filter{Game: "Épée & co", Mode: "dm"}, false},
		{lobby.Filter{Game: "Épée & co", Map: "+"}, false},
		{lobby.Filter{Game: "Épée & co", Version: long + "1", Map: "-"}, true},
		{lobby.Filter{Game: "Épée & co"}, false}, // it is taken
	} {
		if found, err := a.Allocate(t.Context(), step.filter); found != step.found || err != nil {
			t.Fatalf("%+v: got %v, %v", step.filter, found, err)
		}
	}
}

func TestAllocatorFollowsARenewedToken(t *testing.T) {
	account := agonestest.StartCluster(t)
	setToken := func(token string) {
		expect(t, "write", os.WriteFile(filepath.Join(account, "token"), []byte(token+"\n"), 0o600), nil)
	}
	setToken("expired")
	a, err := NewAllocator(account)
	expect(t, "error", err, nil)
	_, err = a.Allocate(t.Context(), lobby.Filter{Game: "duel"})
	expectError(t, err, "status 401: Unauthorized")
	setToken(agonestest.Token)
	_, err = a.Allocate(t.Context(), lobby.Filter{Game: "duel"})
	expect(t, "error", err, nil)
}

func TestAllocatorNamesWhatAPodWouldHave(t *testing.T) {
	account := agonestest.Account(t, "https://127.0.0.1:1", "games", "token", "not PEM")
	_, err := NewAllocator(account)
	expectError(t, err, "ca.crt holds no certificate")
	_, err = NewAllocator(t.TempDir())
	expectError(t, err, "the pod's service account")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	_, err = NewAllocator(account)
	expectError(t, err, "this is no Kubernetes pod")
}
