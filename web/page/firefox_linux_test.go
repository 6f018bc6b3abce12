//go:build e2e

package page_test

import (
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

func TestFirefoxPlaysAndResumesOnALAN(t *testing.T) {
	browsertest.Isolated(t, func(host string) {
		m := serve(t, host, riposte.AuthorityConfig{})
		ann := browsertest.LoadInFirefox(t, m.url)
		awaitStartScreen(ann)
		ann.Type("A/n'n\r") // Firefox would take the slash and the quote for a search
		awaitLink(ann, "webrtc")
		was := m.live(ann)
		if was.Name != "A/n'n" {
			t.Errorf("she joined as %q", was.Name)
		}

		m.udp.down.Store(true)
		ann.Reload()
		m.sameSeat(ann, was)
		awaitLink(ann, "websocket")
	})
}
