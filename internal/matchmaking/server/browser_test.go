//go:build e2e

package server_test

import (
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/riposte-net/riposte/internal/browser/assets"
	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/internal/testing/browsertest"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

func TestBrowserSeesMarkupAsTextAndJoinsFromTheHostsPage(t *testing.T) {
	config := server.Config{Key: must(server.LoadKey(filepath.Join(t.TempDir(), "key")))}
	var running atomic.Pointer[server.Server]
	running.Store(must(server.New(config)))
	defer func() { running.Load().Close() }()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		running.Load().ServeHTTP(w, r)
	}))
	defer front.Close()

	site := assets.NewSite("Duel", transport.PublicKey{})
	site.SetClient(must(assets.Build(t.Context(), assets.BuildConfig{
		Package: "github.com/riposte-net/riposte/internal/matchmaking/server/testdata/visitor", Dir: ".", Cache: t.TempDir(),
	})), nil)
	hostsPage := httptest.NewServer(site)
	defer hostsPage.Close()

	list := func(l lobby.Listing) *lobby.Client {
		c := must(lobby.Dial(t.Context(), lobby.Config{URL: front.URL, Key: newKey()}))
		t.Cleanup(wire.MemberOf(c).Abandon)
		must(c.Host(t.Context(), l))
		return c
	}
	host := list(lobby.Listing{Game: "duel", Name: markup, Seats: 2, Page: hostsPage.URL})
	list(lobby.Listing{Game: "soldier", Name: "Friday night", Mode: "ctf", Seats: 16})
	list(lobby.Listing{Game: "swords", Name: "Ann's salle", Seats: 1, Password: "swordfish"})

	page := browsertest.Launch(t, browsertest.NoFlags).Load(front.URL)
	page.AwaitText(markup)
	if n := browsertest.Eval[int](page, `document.querySelectorAll("img, script").length`); n > 0 {
		t.Errorf("the name became %d elements", n)
	}
	browsertest.Eval[any](page, `document.querySelector('[href="`+host.Invitation().String()+`"]').click() ?? 0`)

	member := wire.MemberOf(host)
	page.Until("the page greets the host", func() bool { return len(member.Signals()) > 0 })
	greeting := <-member.Signals()
	var visitor wire.Peer
	check(visitor.Parse(greeting.From))
	must(host.Admit(must(hex.DecodeString(greeting.Data)), visitor.Key, false))
	check(member.Signal(t.Context(), greeting.From, "Welcome"))
	page.AwaitText("Welcome, pinned to " + running.Load().Key().String())

	running.Swap(must(server.New(config))).Close()
	page.Until("both are back after a restart", func() bool {
		return member.Signal(t.Context(), greeting.From, "Again") == nil && strings.Contains(page.Text(), "Again")
	})
}
