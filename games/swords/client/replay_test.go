//go:build e2e && !js

package main

import (
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

func TestAReplayShowsADuelFromAFightersEyes(t *testing.T) {
	server, _ := browsertest.Replay(t, program, "--players=2", "--duration=20s")
	p := player{launch(t).Load(server.URL + "?quality=low"), t, "replay"}
	p.Resize(800, 450, 1)
	p.AwaitPlaying()
	p.Tap("Space", "Home", "ArrowRight")
	before := p.await("both fighters", func(s probe) bool { return len(s.Own.Others) == 2 && s.Own.Self == nil })
	p.Tap("ArrowRight")
	watched := p.await("them to move", func(s probe) bool {
		return len(s.Own.Others) == 2 && s.Own.Others[0].Body != before.Own.Others[0].Body
	})
	p.Screenshot(filepath.Join(t.ArtifactDir(), "spectator.png"))

	p.Tap("BracketRight")
	own := p.await("the first fighter's view", func(s probe) bool { return s.Own.Self != nil }).Own
	if len(own.Others) != 1 || own.Self.Body != watched.Own.Others[0].Body {
		t.Errorf("the fighter who was watched as %+v sees %+v", watched.Own.Others[0], own)
	}
	p.Screenshot(filepath.Join(t.ArtifactDir(), "fighter.png"))
}
