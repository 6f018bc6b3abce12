// Package soundtest is a back end that notes what is played, so that tests can listen without a sound card.
package soundtest

import (
	"slices"

	"github.com/riposte-net/riposte/games/soldier/internal/sound"
)

// Speaker is a [sound.Backend].
type Speaker struct {
	// Voices is all that has been started.
	Voices []*Voice
}

// Voice is a clip that has been started.
type Voice struct {
	Samples        []float32
	Gain, Pan      float64
	Loops, Stopped bool
}

// Set implements [sound.Voice].
func (v *Voice) Set(gain, pan float64) { v.Gain, v.Pan = gain, pan }

// Stop implements [sound.Voice].
func (v *Voice) Stop() { v.Stopped = true }

type clip struct {
	speaker *Speaker
	samples []float32
}

// Load implements [sound.Backend].
func (s *Speaker) Load(samples []float32) sound.Clip { return clip{s, samples} }

func (c clip) Play(gain, pan float64, loop bool) sound.Voice {
	v := &Voice{Samples: c.samples, Gain: gain, Pan: pan, Loops: loop}
	c.speaker.Voices = append(c.speaker.Voices, v)
	return v
}

// Heard reports whether a cue has been started.
func (s *Speaker) Heard(c sound.Cue) bool {
	var reference Speaker
	sound.NewMixer(&reference).Play(c)
	return slices.ContainsFunc(s.Voices, func(v *Voice) bool {
		return slices.Equal(v.Samples, reference.Voices[0].Samples)
	})
}
