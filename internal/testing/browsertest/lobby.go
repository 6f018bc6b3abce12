//go:build e2e

package browsertest

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Lobby runs `riposte lobby` with args on a free loopback port until the test ends, and returns its URL.
func Lobby(t *testing.T, args ...string) string {
	t.Helper()
	args = append([]string{"lobby", "--listen", "127.0.0.1:0", "--key", filepath.Join(t.TempDir(), "key")}, args...)
	cmd := exec.Command(Build(t, "github.com/riposte-net/riposte/cmd/riposte"), args...)
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	log := bufio.NewReader(stderr)
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_, _ = io.Copy(t.Output(), log)
		if err := cmd.Wait(); err != nil {
			t.Errorf("riposte lobby: %v", err)
		}
	})
	first, _ := log.ReadString('\n')
	link, ok := strings.CutPrefix(strings.TrimSpace(first), "Lobby at ")
	if !ok {
		t.Fatalf("riposte lobby printed no link, but %q", first)
	}
	url, _, _ := strings.Cut(link, "#")
	return url
}

// Export returns a folder that a game's command export has filled.
func Export(t *testing.T, pkg string) string {
	t.Helper()
	dir := t.TempDir()
	if out, err := exec.Command(Build(t, pkg), "export", dir).CombinedOutput(); err != nil {
		t.Fatalf("%s export: %v\n%s", pkg, err, out)
	}
	return dir
}

// JoinListed opens a lobby's page, and presses the first Join button once there is one.
func (b *Browser) JoinListed(lobby string) *Page {
	b.t.Helper()
	p := b.Load(lobby)
	p.Until("a match to be listed", func() bool {
		p.Reload()
		return strings.Contains(p.Text(), " / ") // as between its players and seats
	})
	Eval[any](p, `setTimeout(() => document.querySelector("a.join").click())`)
	p.Until("the game's page", func() bool {
		loaded, _ := p.tab.evaluate("!!window.riposte") // fails while the page changes
		return string(loaded) == "true"
	})
	return p
}

// Hosting reports whether the page runs its match's authority.
func (p *Page) Hosting() bool { return probe[any](p).Hosting }

// AwaitWorker waits until the page has downloaded what it would host with.
func (p *Page) AwaitWorker() {
	p.t.Helper()
	p.Until("the worker's program", func() bool {
		return Eval[bool](p, `performance.getEntriesByType("resource").some((r) => r.name.includes("worker.wasm"))`)
	})
}
