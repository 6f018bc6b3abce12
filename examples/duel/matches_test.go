//go:build e2e

package main

import (
	"syscall"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

func TestPagesShareAPortButNotAMatch(t *testing.T) {
	server := browsertest.Serve(t, duel, "serve", "--matches=4", "--max-players=2", "--drain=0s")
	ann := browsertest.Launch(t, browsertest.WebRTC).Open(server.URL + "?name=ann&match=3")
	others := browsertest.Launch(t, browsertest.NoWebRTC)
	bob := others.Open(server.URL + "?name=bob")
	ann.Until("the data channel", func() bool { return ann.Link() == "webrtc" })
	walk("ann", ann, bob)
	walk("bob", bob, ann)

	cy := others.Open(server.URL + "?name=cy")
	if _, ok := awaitPlayers(cy, 1)["cy"]; !ok {
		t.Error("cy is not alone in a new match")
	}
	server.End(syscall.SIGTERM)
	ann.AwaitText("shutting down")
}
