//go:build e2e

package bridge_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

func TestAFriendOnTheLANGetsASecurePage(t *testing.T) {
	browsertest.Isolated(t, func(host string) {
		goSettings, _ := exec.Command("go", "env", "GOENV").Output() // they are in the folder that is moved
		t.Setenv("GOENV", strings.TrimSpace(string(goSettings)))
		t.Setenv("XDG_CONFIG_HOME", t.TempDir())
		server := browsertest.Serve(t, game, "play", "--lan", "--no-open")
		browser := browsertest.Launch(t, browsertest.NoWebRTC, "ignore-certificate-errors", "no-proxy-server",
			"host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE "+host)
		// The link is plain HTTP, as if it were typed without its scheme.
		awaitPass(t, browser.Load(strings.Replace(server.URL, "127.0.0.1", host, 1)+"?name=ann"))
	})
}
