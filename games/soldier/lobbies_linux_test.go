//go:build e2e

package main

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/internal/testing/redistest"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

// A cluster is two `riposte lobby` processes on one Redis, behind one address that takes them in turn.
type cluster struct {
	t       *testing.T
	folder  string
	redis   *redistest.Server
	url     string
	lobbies [2]*exec.Cmd
	at      [2]atomic.Pointer[url.URL]
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{t: t, folder: t.TempDir(), redis: redistest.Start(t)}
	if out, err := exec.Command("go", "build", "-o", c.folder, "../../cmd/riposte").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	c.start(0)
	c.start(1)
	var turn atomic.Uint32
	front := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(c.at[turn.Add(1)%2].Load()) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(func() { c.kill(0); c.kill(1); front.Close() })
	c.url = front.URL
	return c
}

func (c *cluster) start(i int) {
	cmd := exec.CommandContext(c.t.Context(), filepath.Join(c.folder, "riposte"), "lobby", "--listen=127.0.0.1:0",
		"--key", filepath.Join(c.folder, "key"), "--redis", c.redis.URL(), "--no-relay", "--admin=off")
	out, err := cmd.StderrPipe()
	err = errors.Join(err, cmd.Start())
	if err != nil {
		c.t.Fatal(err)
	}
	c.lobbies[i] = cmd
	line, _ := bufio.NewReader(out).ReadString('\n')
	link, err := lobby.ParseInvitation(strings.TrimSpace(strings.TrimPrefix(line, "Lobby at ")))
	if err != nil {
		c.t.Fatalf("the lobby said %q", line)
	}
	go func() { _, _ = io.Copy(io.Discard, out) }()
	at, _ := url.Parse(link.Lobby)
	c.at[i].Store(at)
}

func (c *cluster) kill(i int) { _, _ = c.lobbies[i].Process.Kill(), c.lobbies[i].Wait() }

func (c *cluster) dial() *lobby.Client {
	key, _ := transport.NewKey(nil)
	client, err := lobby.Dial(c.t.Context(), lobby.Config{URL: c.url, Key: key})
	if err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(wire.MemberOf(client).Abandon)
	return client
}

// besiege has a crowd ask for seats until each has been given one or told that the match is full, and returns who has
// one. Nobody takes theirs up, so only the lobbies know of them.
func (c *cluster) besiege(crowd []*lobby.Client, match string) (promised []bool) {
	outcomes := make([]chan error, len(crowd))
	for i, client := range crowd {
		outcomes[i] = make(chan error, 1)
		go func() {
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
				_, err := client.Join(c.t.Context(), lobby.Request{Match: match})
				if errors.Is(err, lobby.ErrNotFound) {
					time.Sleep(time.Second) // it counts as a wrong guess
				}
				if err == nil || errors.Is(err, lobby.ErrFull) || time.Now().After(deadline) {
					outcomes[i] <- err
					return
				}
			}
		}()
	}
	for _, outcome := range outcomes {
		err := <-outcome
		promised = append(promised, err == nil)
		if err != nil && !errors.Is(err, lobby.ErrFull) {
			c.t.Fatal(err)
		}
	}
	return promised
}

func TestTwoLobbiesOnOneRedisDropNoMatchAndOverfillNone(t *testing.T) {
	c, m := newCluster(t), &match{t: t}
	m.host = start(t, "play", "--lobby", c.url, "--migrate", "--listen=127.0.0.1:0", "--map=highfall", "--bots=0",
		"--max-players=5")
	m.host.await(t, "the host", func(n news) bool { return n.joined })
	for range 2 {
		guest := start(t, "bots", "--lobby", c.url, "--players=1", "--duration=10m")
		guest.await(t, "a guest", func(n news) bool { return n.joined })
		m.guests = append(m.guests, guest)
	}
	crowd := []*lobby.Client{c.dial(), c.dial(), c.dial(), c.dial(), c.dial(), c.dial()}
	page, err := crowd[0].List(t.Context(), lobby.Filter{})
	if err != nil || len(page.Matches) != 1 {
		t.Fatalf("listed: %+v, %v", page, err)
	}
	listed := page.Matches[0]
	promised := c.besiege(crowd, listed.ID)
	if n := len(slices.DeleteFunc(slices.Clone(promised), func(p bool) bool { return !p })); n != 2 {
		t.Fatalf("%d were promised the last 2 seats", n)
	}

	survives := func(what string) {
		t.Helper()
		if now := c.besiege(crowd, listed.ID); !slices.Equal(now, promised) {
			t.Fatalf("after %s, the seats went from %v to %v", what, promised, now)
		}
		m.playASecond()
		now, err := crowd[0].Find(t.Context(), listed.ID)
		if err != nil || grantOf(now) != grantOf(listed) || now.Players != 3 || now.Free != 0 {
			t.Fatalf("after %s: %+v, %v", what, now, err)
		}
		for _, guest := range m.guests {
			if n := guest.latest(); n.exited || n.returns > 0 {
				t.Fatalf("after %s, a guest had lost the match", what)
			}
		}
	}
	for i := range c.lobbies {
		c.kill(i)
		survives("a lobby was killed")
		c.start(i)
	}
	c.redis.Kill()
	m.playASecond()
	c.redis.Revive()
	survives("Redis restarted")
	c.redis.Freeze()
	for range 5 {
		m.playASecond()
	}
	c.redis.Thaw()
	survives("Redis hung")
	m.lose(syscall.SIGKILL)
}

func grantOf(m lobby.Match) [5]any {
	return [...]any{m.ID, m.Epoch, m.Host, m.HostKey, m.Listing.Migrate}
}
