package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/riposte-net/riposte/transport"
)

type fixture struct {
	*Server
	t   *testing.T
	url string
}

func start(t *testing.T, config Config) fixture {
	t.Helper()
	s, err := NewServer(config)
	if err != nil {
		t.Fatal(err)
	}
	pages := httptest.NewServer(s)
	t.Cleanup(func() {
		s.Close()
		pages.Close()
	})
	return fixture{s, t, pages.URL}
}

func sessionQuery(n int) string { return fmt.Sprintf("?session=%016d", n) }

func (f fixture) request(method, path, body string, header ...string) (status int, reply string) {
	f.t.Helper()
	req, err := http.NewRequestWithContext(f.t.Context(), method, f.url+path, strings.NewReader(body))
	if err != nil {
		f.t.Fatal(err)
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		f.t.Fatal(err)
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}

// dial opens a WebSocket, or returns the status that refused it.
func (f fixture) dial(session int, origin string) (*websocket.Conn, int) {
	f.t.Helper()
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}
	url := f.url + "/socket" + sessionQuery(session)
	conn, resp, err := websocket.Dial(f.t.Context(), url, options) //nolint:bodyclose // Dial does
	if resp == nil {
		f.t.Fatal(err)
	}
	if conn != nil {
		f.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, resp.StatusCode
}

func until(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !ok(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// hear calls say until the match receives text, and returns where that came from.
func (f fixture) hear(text string, say func([]byte) error) (from transport.Addr) {
	f.t.Helper()
	until(f.t, text, func() bool {
		err := errors.Join(say([]byte(text)), f.Receive(func(p transport.Packet) {
			if string(p.Data) == text {
				from = p.Addr
			}
		}))
		if err != nil {
			f.t.Fatal(err)
		}
		return from.Via != 0
	})
	return from
}

func (f fixture) writer(conn *websocket.Conn) func([]byte) error {
	return func(data []byte) error { return conn.Write(f.t.Context(), websocket.MessageBinary, data) }
}

func TestEachWebSocketIsAPeer(t *testing.T) {
	f := start(t, Config{})
	ann, _ := f.dial(1, f.url)
	bob, _ := f.dial(2, f.url)
	f.Send(transport.Packet{Addr: f.hear("ann", f.writer(ann)), Data: []byte("for ann")})
	f.Send(transport.Packet{Addr: f.hear("bob", f.writer(bob)), Data: []byte("for bob")})
	for want, conn := range map[string]*websocket.Conn{"for ann": ann, "for bob": bob} {
		if _, got, err := conn.Read(t.Context()); string(got) != want {
			t.Errorf("read %q, %v; want %q", got, err, want)
		}
	}
	_ = f.writer(ann)(make([]byte, transport.MaxPacket+1))
	until(t, "the oversized packet's session to end", func() bool { return f.Sessions() == 1 })
}

func TestOnlyTrustedOriginsConnect(t *testing.T) {
	f := start(t, Config{Origins: []string{"https://friend.example"}})
	for i, c := range []struct {
		origin string
		want   int
	}{{f.url, 101}, {"https://friend.example", 101}, {"https://other.example", 403}, {"null", 403}} {
		if _, status := f.dial(i, c.origin); status != c.want {
			t.Errorf("origin %s got status %d, want %d", c.origin, status, c.want)
		}
	}
}

func TestSessionsAreLimitedAndFreed(t *testing.T) {
	for _, config := range []Config{{MaxSessions: 2}, {MaxSessionsPerHost: 2}} {
		f := start(t, config)
		first, _ := f.dial(1, f.url)
		f.dial(2, f.url)
		if _, status := f.dial(3, f.url); status != http.StatusServiceUnavailable {
			t.Fatalf("%+v: a third page got status %d", config, status)
		}
		if _, status := f.dial(2, f.url); status != http.StatusConflict {
			t.Fatalf("a session's second WebSocket got status %d", status)
		}
		_ = first.CloseNow()
		until(t, "a free place", func() bool { return f.Sessions() == 1 })
		if conn, status := f.dial(3, f.url); conn == nil {
			t.Fatalf("the freed place was refused with status %d", status)
		}
	}
}

func TestASilentSessionEndsAndATalkingOneLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := newSessions(2, 2)
		defer table.close()
		_, _ = table.enter("silent", "127.0.0.1:1")
		talking, _ := table.enter("talking", "127.0.0.1:2")
		for range 60 {
			talking.receive(nil, []byte("here"))
			time.Sleep(time.Second)
		}
		if left := table.all(); len(left) != 1 || left[0] != talking {
			t.Fatalf("%d sessions are left, want only the one that talked", len(left))
		}
	})
}

func TestAPageThatDoesNotReadLosesPacketsAndThenGetsFreshOnes(t *testing.T) {
	f := start(t, Config{})
	conn, _ := f.dial(1, f.url)
	addr := f.hear("hello", f.writer(conn))
	const flood = 20_000
	for i := range flood {
		f.Send(transport.Packet{Addr: addr, Data: make([]byte, 1000)})
		if i%100 == 0 {
			time.Sleep(time.Millisecond)
		}
	}
	for stale := 0; ; stale++ {
		f.Send(transport.Packet{Addr: addr, Data: []byte("fresh")})
		_, data, err := conn.Read(t.Context())
		if err != nil || stale > flood/2 {
			t.Fatalf("after %d stale packets: %v", stale, err)
		}
		if string(data) == "fresh" {
			return
		}
	}
}

func TestOtherRoutesAreThePagesAndTrustedOriginsMayReadThem(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) })
	f := start(t, Config{Page: page, Origins: []string{"https://friend.example"}})
	request, reply := httptest.NewRequest(http.MethodGet, "/client.wasm", nil), httptest.NewRecorder()
	request.Header.Set("Origin", "https://friend.example")
	f.ServeHTTP(reply, request)
	if reply.Body.String() != "/client.wasm" || reply.Header().Get("Access-Control-Allow-Origin") == "" {
		t.Errorf("got %q with %v", reply.Body, reply.Header())
	}
}
