//go:build e2e

package main

import (
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte/examples/swarm/internal/rules"
	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

// screen is the client's probe.
type screen struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Ships  int     `json:"ships"`
	Motes  int     `json:"motes"`
	Fading int     `json:"fading"`
	Rate   float64 `json:"rate"`
}

func TestAPageFliesOutOfAnothersView(t *testing.T) {
	server := browsertest.Serve(t, "github.com/riposte-net/riposte/examples/swarm",
		"play", "--no-open", "--bots=0", "--net=rtt=100ms,loss=2%")
	ann := browsertest.Launch(t, browsertest.NoFlags).Open(server.URL + "?name=ann")
	bob := browsertest.Launch(t, browsertest.NoWebRTC).Open(server.URL + "?name=bob")
	browsertest.Await(bob, "ann's ship", func(s screen) bool { return s.Ships == 2 })

	ann.KeyDown("KeyD")
	browsertest.Await(ann, "motes to fade behind her", func(s screen) bool { return s.X > rules.Sight && s.Fading > 0 })
	ann.KeyUp("KeyD")
	browsertest.Await(bob, "ann to leave his view", func(s screen) bool { return s.Ships == 1 })

	ann.MouseMove(browsertest.Width/2, 0)
	ann.MouseDown()
	s := browsertest.Await(ann, "the mouse to steer", func(s screen) bool { return s.Y < -100 && s.Rate > 0 })
	if s.Motes == 0 || s.Motes > rules.Motes/4 {
		t.Errorf("%d of %d motes are in view", s.Motes, rules.Motes)
	}
	ann.Screenshot(filepath.Join(t.ArtifactDir(), "ann.png"))
}
