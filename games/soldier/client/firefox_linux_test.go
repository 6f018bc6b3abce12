//go:build e2e

package main

import (
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

func TestFirefoxJoins(t *testing.T) {
	browsertest.Isolated(t, func(host string) {
		server := browsertest.ServeOn(t, host, "github.com/riposte-net/riposte/games/soldier", "serve", "--bots=3")
		ann := browsertest.LoadInFirefox(t, server.URL+"?name=Ann")
		ann.AwaitPlaying()
		ann.Until("play over WebRTC", func() bool { return ann.Link() == "webrtc" })
		ann.Screenshot(filepath.Join(t.ArtifactDir(), "firefox.png"))
		ann.AwaitPlaying()
	})
}
