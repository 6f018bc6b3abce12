package front

import (
	"errors"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// headset stands in for a browser's [Voice].
type headset struct {
	held   bool
	volume float64
	err    error
}

func (h *headset) Talk(held bool)           { h.held = held }
func (h *headset) Talking() bool            { return h.held && h.err == nil }
func (h *headset) Err() error               { return h.err }
func (h *headset) SetVolume(volume float64) { h.volume = volume }

func TestTalkKeyWorksOnlyInTheBattleAndExplainsARefusal(t *testing.T) {
	s, h := sitDown(t, rules.Settings{}), &headset{err: errors.New("it was refused")}
	s.front.config.Voice = h
	s.play(2)
	if h.held || h.volume != 1 || s.shows("refused") {
		t.Fatalf("before the key, the headset is %+v and the screen says %q", h, s.screen.Texts)
	}
	s.Hold("KeyV")
	s.await("it was refused")
	s.press("KeyM")
	if !h.held || h.volume != 0 {
		t.Fatalf("with the key held and the sound off, the headset is %+v", h)
	}
	s.press("KeyT")
	if h.held {
		t.Fatal("typing a V opens the microphone")
	}
}

func TestSpeakerIsListedUntilMuted(t *testing.T) {
	s := sitDown(t, rules.Settings{})
	s.front.config.Voice = &headset{}
	listed := func() bool { return s.screen.places["Rex"].X < 60 && s.shows("Rex") }
	s.OnFrame(rival, func(v *view) { _ = v.World.Voice.Say([]byte{0xf0, 1}) }) // listed would show a failure
	s.until("the speaker's name", listed)
	s.press("Escape")
	s.click("Mute players")
	s.click("Rex")
	s.await("Rex (muted)")
	s.click("Done")
	s.play(2)
	if listed() {
		t.Fatal("a muted player is still listed")
	}
}
