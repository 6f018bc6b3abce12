//go:build e2e && !js

package main

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

func TestAReplayFollowsAnyPlayer(t *testing.T) {
	server, _ := browsertest.Replay(t, program, "--players=8", "--duration=40s")
	p := browsertest.Launch(t, browsertest.NoWebRTC).Open(server.URL)
	p.Tap("Space", "End", "ArrowLeft", "ArrowLeft", "ArrowLeft")
	players := p.AwaitBar("everyone", func(b browsertest.Bar) bool { return len(b.Players) == 9 }).Players[1:]
	for _, name := range players[:3] {
		p.Tap("BracketRight")
		browsertest.Await(p, "the paused camera to find "+name, func(f frame) bool {
			s := f.Soldiers[name]
			return !f.Page && math.Abs(s.ScreenX-browsertest.Width/2) < 400 && math.Abs(s.ScreenY-browsertest.Height/2) < 250
		})
	}
	from := p.AwaitBar("the pause", func(b browsertest.Bar) bool { return b.Paused }).Tick
	p.Tap("Space")
	p.AwaitBar("play", func(b browsertest.Bar) bool { return b.Tick > from+200 })
	p.Tap("Space")
	p.Screenshot(filepath.Join(t.ArtifactDir(), "replay.png"))
}
