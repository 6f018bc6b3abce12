//go:build e2e

package page_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/testing/browsertest"
	"github.com/riposte-net/riposte/internal/testing/testgame"
	"github.com/riposte-net/riposte/transport"
)

// A portal has two games on one origin, at /a/ and /b/, and an empty page at its top.
type portal struct {
	t       *testing.T
	url     string
	games   map[string]*match
	browser *browsertest.Browser
	blank   *browsertest.Page
}

// openPortal is reached at a host, of which only 127.0.0.1 makes a secure context.
func openPortal(t *testing.T, host string) *portal {
	p, routes := &portal{t: t, games: map[string]*match{}}, http.NewServeMux()
	routes.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>") })
	for _, name := range []string{"a", "b"} {
		game := testgame.New()
		game.Name = name
		p.games[name] = serveGame(t, game, "127.0.0.1", riposte.AuthorityConfig{})
		proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(p.games[name].url)))
		routes.Handle("/"+name+"/", http.StripPrefix("/"+name, proxy))
	}
	site := httptest.NewServer(routes)
	t.Cleanup(site.Close)
	p.url = strings.Replace(site.URL, "127.0.0.1", host, 1)
	p.browser = browsertest.Launch(t, browsertest.NoWebRTC,
		"host-resolver-rules=MAP lan.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	p.blank = p.browser.Load(p.url)
	return p
}

func (p *portal) load(game string) *browsertest.Page {
	return p.browser.Load(p.url + "/" + game + "/?name=Ann&game=" + game)
}

// keyIn returns the key that a page has proved to a game's server, and closes the page.
func (p *portal) keyIn(game string, page *browsertest.Page) (key transport.PublicKey) {
	p.t.Helper()
	page.Front()
	me := browsertest.Await(page, "a seat", func(screen) bool { return true }).Me
	p.games[game].do(func(a *authority) {
		visitor, _ := a.Visitor(me)
		key = visitor.Key
	})
	page.Close()
	return key
}

func (p *portal) play(game string) transport.PublicKey { return p.keyIn(game, p.load(game)) }

func (p *portal) expect(game string, want transport.PublicKey) {
	p.t.Helper()
	if got := p.play(game); got != want {
		p.t.Errorf("in game %s the player is %v, and was %v", game, got, want)
	}
}

// storeShared leaves a key as earlier releases did.
func (p *portal) storeShared() transport.PublicKey {
	key := must(transport.NewKey(nil))
	browsertest.Eval[string](p.blank, fmt.Sprintf(`localStorage["riposte.key"] = %q`, must(key.MarshalText())))
	return key.Public()
}

// survey lists every stored key, and whether another page of the origin can take it away.
const survey = `(async () => {
	const done = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
	const found = Object.keys(localStorage).filter((name) => name.startsWith("riposte.key"));
	const database = await done(indexedDB.open("riposte"));
	const keys = () => database.transaction("keys").objectStore("keys");
	for (const name of await done(keys().getAllKeys())) {
		const record = await done(keys().get(name));
		const taken = typeof record === "string" || await crypto.subtle.exportKey("jwk", record).catch(() => false);
		found.push(name + (taken ? ":readable" : ":safe"));
	}
	database.close();
	window.found = "[" + found.sort().join(" ") + "]";
})(), window.found = ""`

func (p *portal) expectStored(want string) {
	p.t.Helper()
	p.blank.Front()
	got := browsertest.Eval[string](p.blank, survey)
	p.blank.Until("the survey", func() bool {
		got = browsertest.Eval[string](p.blank, "found")
		return got != ""
	})
	if got != want {
		p.t.Errorf("the browser has %s, want %s", got, want)
	}
}

func TestEachGameOfAnOriginHasItsOwnKey(t *testing.T) {
	for host, want := range map[string]string{
		"127.0.0.1": "[key.a:safe key.b:safe]", "lan.test": "[key.a:readable key.b:readable]",
	} {
		t.Run(host, func(t *testing.T) {
			p := openPortal(t, host)
			a, b := p.play("a"), p.play("b")
			if a == b {
				t.Errorf("both games know the player as %v", a)
			}
			p.expect("a", a)
			p.expectStored(want)
		})
	}
}

func TestAReturningPlayerKeepsTheirKeyInEveryGame(t *testing.T) {
	p := openPortal(t, "127.0.0.1")
	was := p.storeShared()
	p.expect("a", was)
	p.expectStored("[key.a:safe key:safe]")
	// A game that is not updated yet makes itself another, which must be left to it.
	p.storeShared()
	p.expect("b", was)
	p.expect("a", was)
	p.expectStored("[key.a:safe key.b:safe key:safe riposte.key]")
}

// together holds each tab's first look at IndexedDB until a second tab has come as far.
const together = `{
	const open = indexedDB.open.bind(indexedDB), tabs = new BroadcastChannel("tabs");
	const both = new Promise((resolve) => tabs.onmessage = resolve).then(() => tabs.postMessage(0));
	indexedDB.open = (name) => {
		const held = new EventTarget();
		tabs.postMessage(0);
		both.then(() => {
			const request = open(name);
			request.onupgradeneeded = request.onsuccess = ({type}) => {
				held.result = request.result;
				held.dispatchEvent(new Event(type));
			};
		});
		return held;
	};
}`

func TestTabsThatStartAtOnceAgreeOnAKey(t *testing.T) {
	p := openPortal(t, "127.0.0.1")
	p.browser.Prepare(together)
	first, second := p.load("a"), p.load("a")
	if one, other := p.keyIn("a", first), p.keyIn("a", second); one != other {
		t.Errorf("the tabs are %v and %v", one, other)
	}
	p.expectStored("[key.a:safe]")
}

func TestAKeyOutlastsWhatABrowserCannotDoYet(t *testing.T) {
	p := openPortal(t, "127.0.0.1")
	p.browser.Prepare(`if (localStorage.lacks === "IndexedDB") indexedDB.open = () => { throw new Error("denied") };
		if (localStorage.lacks === "stored CryptoKeys") {
			const result = Object.getOwnPropertyDescriptor(IDBRequest.prototype, "result").get;
			Object.defineProperty(IDBRequest.prototype, "result", {
				get() { return result.call(this) instanceof CryptoKey ? null : result.call(this) },
			});
		}`)
	lack := func(feature string) { browsertest.Eval[string](p.blank, `localStorage.lacks = "`+feature+`"`) }
	lack("IndexedDB")
	a := p.play("a")
	b := p.storeShared()
	p.expect("b", b)
	lack("stored CryptoKeys")
	p.expect("a", a)
	p.expect("b", b)
	p.expectStored("[key.a:readable key.b:readable key:readable riposte.key riposte.key.a]")
	lack("nothing")
	p.expect("a", a)
	p.expect("b", b)
	p.expectStored("[key.a:safe key.b:safe key:safe]")
}
