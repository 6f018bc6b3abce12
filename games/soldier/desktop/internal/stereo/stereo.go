// Package stereo adds voices together into one stream for a sound card.
package stereo

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/riposte-net/riposte/games/soldier/internal/sound"
)

// FrameBytes is the size of one moment of a stream: a left and a right sample, each a little-endian float32.
const FrameBytes = 8

const (
	// maxVoices is well above what the game plays at once. It bounds a stream that nobody reads.
	maxVoices = 64
	// ease is the share of the way to a new gain that a sample goes, which takes about 10 ms in all.
	ease = 300.0 / sound.Rate
	// sustainSamples is the samples that a stream sounds for after Sustain.
	sustainSamples = sound.Rate / 2
	silence        = 1e-4
)

// A Stream is a [sound.Backend] that one goroutine plays on while another reads it. Its zero value is ready for use.
type Stream struct {
	mu     sync.Mutex
	voices []*voice
	stale  int // samples read since Sustain
}

// Load implements [sound.Backend].
func (s *Stream) Load(samples []float32) sound.Clip { return clip{s, samples} }

// Sustain keeps the stream sounding for half a second more. Call it every frame, so that a loop does not drone on
// while the window is stuck.
func (s *Stream) Sustain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stale = 0
}

// Read fills p with whole frames. The stream never ends.
func (s *Stream) Read(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; n+FrameBytes <= len(p); n += FrameBytes {
		var sum [2]float32
		if s.stale < sustainSamples {
			s.stale++
			for _, v := range s.voices {
				v.addNext(&sum)
			}
		}
		for side, x := range sum {
			binary.LittleEndian.PutUint32(p[n+4*side:], math.Float32bits(max(-1, min(x, 1))))
		}
	}
	s.voices = slices.DeleteFunc(s.voices, (*voice).ended)
	return n, nil
}

type clip struct {
	stream  *Stream
	samples []float32
}

func (c clip) Play(gain, pan float64, loop bool) sound.Voice {
	v := &voice{clip: c, loop: loop, gain: spread(gain, pan), target: spread(gain, pan)}
	c.stream.mu.Lock()
	defer c.stream.mu.Unlock()
	if len(c.stream.voices) < maxVoices {
		c.stream.voices = append(c.stream.voices, v)
	}
	return v
}

// spread shares a gain between left and right at equal power.
func spread(gain, pan float64) [2]float32 {
	right, left := math.Sincos((pan + 1) * math.Pi / 4)
	return [2]float32{float32(gain * left), float32(gain * right)}
}

type voice struct {
	clip
	next          int
	gain, target  [2]float32
	loop, stopped bool
}

func (v *voice) Set(gain, pan float64) {
	v.stream.mu.Lock()
	defer v.stream.mu.Unlock()
	if !v.stopped {
		v.target = spread(gain, pan)
	}
}

func (v *voice) Stop() {
	v.stream.mu.Lock()
	defer v.stream.mu.Unlock()
	v.stopped, v.target = true, [2]float32{}
}

func (v *voice) ended() bool {
	return v.next == len(v.samples) || v.stopped && v.gain[0]+v.gain[1] < silence
}

func (v *voice) addNext(sum *[2]float32) {
	if v.ended() {
		return
	}
	for side := range sum {
		v.gain[side] += ease * (v.target[side] - v.gain[side])
		sum[side] += v.gain[side] * v.samples[v.next]
	}
	v.next++
	if v.loop && v.next == len(v.samples) {
		v.next = 0
	}
}
