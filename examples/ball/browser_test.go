//go:build e2e

package main

import (
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

// screen is the client's probe.
type screen struct {
	ToX     float64 `json:"toX"`
	ToY     float64 `json:"toY"`
	Rolled  bool    `json:"rolled"`
	Players int     `json:"players"`
}

func TestOnePageKicksTheBallAndAnotherSeesItRoll(t *testing.T) {
	server := browsertest.Serve(t, "github.com/riposte-net/riposte/examples/ball",
		"play", "--no-open", "--bots=0", "--net=rtt=150ms")
	ann := browsertest.Launch(t, browsertest.NoFlags).Open(server.URL + "?name=ann")
	bob := browsertest.Launch(t, browsertest.NoWebRTC).Open(server.URL + "?name=bob")
	browsertest.Await(ann, "bob", func(s screen) bool { return s.Players == 2 })

	held := map[string]bool{}
	ann.KeyDown("Space")
	browsertest.Await(ann, "her kick", func(s screen) bool {
		for key, way := range map[string]float64{"KeyA": -s.ToX, "KeyD": s.ToX, "KeyW": -s.ToY, "KeyS": s.ToY} {
			switch wanted := way > 10; {
			case wanted && !held[key]:
				ann.KeyDown(key)
			case !wanted && held[key]:
				ann.KeyUp(key)
			}
			held[key] = way > 10
		}
		return s.Rolled
	})
	ann.Screenshot(filepath.Join(t.ArtifactDir(), "ann.png"))
	browsertest.Await(bob, "the ball to roll", func(s screen) bool { return s.Rolled })
}
