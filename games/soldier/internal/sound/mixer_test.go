package sound_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/games/soldier/internal/sound/soundtest"
	"github.com/riposte-net/riposte/geom"
)

func TestSoundsComeFromWhereTheyHappen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var speaker soundtest.Speaker
		m := sound.NewMixer(&speaker)
		m.EndFrame(geom.V2(1000, 0))
		for _, x := range []float64{900, 1600, 3000} {
			m.PlayAt(sound.Rifle, geom.V2(x, 0))
			time.Sleep(time.Second)
		}
		if len(speaker.Voices) != 2 {
			t.Fatalf("%d shots were heard, want the two within earshot", len(speaker.Voices))
		}
		left, right := speaker.Voices[0], speaker.Voices[1]
		if left.Pan >= 0 || right.Pan <= 0 || left.Gain < 3*right.Gain {
			t.Errorf("near left: gain %v, pan %v; far right: gain %v, pan %v", left.Gain, left.Pan, right.Gain, right.Pan)
		}
	})
}

func TestALoopLastsWhileItIsHeldAndUnmuted(t *testing.T) {
	for _, mute := range []bool{false, true} {
		var speaker soundtest.Speaker
		m := sound.NewMixer(&speaker)
		for range 5 {
			m.Hold(sound.Jet, "pilot", geom.Vec2{})
			m.EndFrame(geom.Vec2{})
		}
		if len(speaker.Voices) != 1 || !speaker.Voices[0].Loops || speaker.Voices[0].Stopped {
			t.Fatalf("five frames of jets made %d voices, want one that plays on", len(speaker.Voices))
		}
		m.SetMuted(mute)
		if mute {
			m.Hold(sound.Jet, "pilot", geom.Vec2{})
		}
		m.EndFrame(geom.Vec2{})
		if len(speaker.Voices) != 1 || !speaker.Voices[0].Stopped {
			t.Errorf("with mute %v, the jets play on", mute)
		}
	}
}

func TestADinIsThinnedAndTurnedDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var speaker soundtest.Speaker
		m := sound.NewMixer(&speaker)
		m.Play(sound.Explosion)
		alone := speaker.Voices[0].Gain
		for range 40 {
			time.Sleep(30 * time.Millisecond)
			m.Play(sound.Explosion)
			m.Play(sound.Explosion)
		}
		playing := 0
		for _, v := range speaker.Voices {
			if !v.Stopped {
				playing++
			}
		}
		if last := speaker.Voices[len(speaker.Voices)-1]; len(speaker.Voices) != 41 || playing > 20 || last.Gain > alone/2 {
			t.Errorf("%d voices began and %d play on, at %.2f where one plays at %.2f",
				len(speaker.Voices), playing, last.Gain, alone)
		}
	})
}
