package page

import (
	"math"
	"slices"
	"syscall/js"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/voice"
)

// Times here are in seconds, on the audio clock.
const (
	// minLead is added to each frame's wait, for the timer, the decoder and the steps in which the audio clock moves.
	minLead = 0.02
	// On a machine too busy to decode in that time, the lead grows by up to leadStep for each late frame, to at most
	// maxLead, and shrinks by leadDecay for each other.
	leadStep, leadDecay, maxLead = 0.01, 0.0002, 0.2
	// A frame that is due within voiceSeam of the end of the last is joined to it exactly.
	voiceSeam = 0.025
	// voiceLinger is how long a silent speaker's decoder is kept.
	voiceLinger = 5

	// nearVoice is the distance in metres within which a voice is at full volume. Past it, the volume halves as the
	// distance doubles.
	nearVoice = 3
)

// A stage plays the speakers, each from their place.
type stage struct {
	context, output js.Value
	volume, lead    float64

	head     geom.Vec3
	facing   geom.Quat
	places   []place // by seat
	speakers []*speaker
}

type place struct {
	id riposte.PlayerID
	at geom.Vec3
}

type speaker struct {
	id              riposte.PlayerID
	decoder, panner js.Value
	decoded, failed js.Func
	starts          []float64 // of the frames that are in the decoder
	into            js.Value  // the panner, or the stage's output
	end             float64   // of the last frame
}

func (s *stage) open() {
	s.context = window.Get("AudioContext").New(map[string]any{"sampleRate": voiceRate, "latencyHint": "interactive"})
	s.output, s.facing = s.context.Call("createGain"), geom.Quat{W: 1}
	s.lead = minLead
	s.output.Call("connect", s.context.Get("destination"))
	// A browser lets a page sound only after a key or a click.
	for _, event := range []string{"keydown", "pointerdown", "click"} {
		on(window, event, func(js.Value) { s.context.Call("resume") })
	}
}

func (s *stage) now() float64 { return s.context.Get("currentTime").Float() }

func (s *stage) setVolume(volume float64) {
	volume = geom.Clamp(volume, 0, 1)
	if volume != s.volume && !math.IsNaN(volume) && s.output.Truthy() {
		s.volume = volume
		s.output.Get("gain").Call("setTargetAtTime", volume, s.now(), 0.005)
	}
}

func (s *stage) place(id riposte.PlayerID, at geom.Vec3) {
	for len(s.places) <= id.Seat() {
		s.places = append(s.places, place{})
	}
	if id != 0 {
		s.places[id.Seat()] = place{id, at}
	}
}

func (s *stage) play(f voice.Frame) {
	if s.context.Get("state").String() != "running" { // it would save the frames up, and play them all at once
		return
	}
	sp, now := s.speaker(f.From), s.now()
	if sp == nil {
		return
	}
	s.aim(sp)
	start := max(now+f.Wait.Seconds()+s.lead, 0)
	if math.Abs(start-sp.end) < voiceSeam && sp.end > now {
		start = sp.end
	}
	sp.starts, sp.end = append(sp.starts, start), start+f.Length.Seconds()
	data := uint8Array.New(len(f.Data))
	js.CopyBytesToJS(data, f.Data)
	chunk := window.Get("EncodedAudioChunk").New(map[string]any{"type": "key", "timestamp": start * 1e6, "data": data})
	// A frame that is not Opus closes the decoder, and tidy then makes way for another.
	_ = try(func() { sp.decoder.Call("decode", chunk) })
}

// speaker returns nil if there are too many.
func (s *stage) speaker(id riposte.PlayerID) *speaker {
	const most = 32
	if i := slices.IndexFunc(s.speakers, func(sp *speaker) bool { return sp.id == id }); i >= 0 {
		return s.speakers[i]
	} else if len(s.speakers) == most {
		return nil
	}
	sp := &speaker{id: id, into: s.output}
	sp.decoded, sp.failed = callback(func(sound js.Value) { s.sound(sp, sound) }), callback(func(js.Value) {})
	sp.decoder = window.Get("AudioDecoder").New(map[string]any{"output": sp.decoded, "error": sp.failed})
	sp.decoder.Call("configure", map[string]any{"codec": "opus", "sampleRate": voiceRate, "numberOfChannels": 1})
	s.speakers = append(s.speakers, sp)
	return sp
}

// aim puts a speaker where they are as seen from the head, so that the context's own listener need never move.
func (s *stage) aim(sp *speaker) {
	seat := sp.id.Seat()
	if seat < 0 || seat >= len(s.places) || s.places[seat].id != sp.id {
		return
	}
	if !sp.panner.Truthy() {
		options := map[string]any{"panningModel": "HRTF", "refDistance": nearVoice}
		sp.panner = window.Get("PannerNode").New(s.context, options)
		sp.panner.Call("connect", s.output)
		sp.into = sp.panner
	}
	at := s.facing.Conj().Rotate(s.places[seat].at.Sub(s.head))
	_ = try(func() { sp.panner.Call("setPosition", at.X, at.Y, at.Z) }) // it throws at a tracker's NaN
}

// sound schedules a decoded frame, less any part whose time has passed.
func (s *stage) sound(sp *speaker, sound js.Value) {
	defer sound.Call("close")
	if len(sp.starts) == 0 {
		return
	}
	start := sp.starts[0]
	sp.starts = slices.Delete(sp.starts, 0, 1)
	late := max(s.now()-start, 0)
	s.lead = geom.Clamp(s.lead+min(late, leadStep)-leadDecay, minLead, maxLead)
	_ = try(func() {
		buffer := s.context.Call("createBuffer", 1, sound.Get("numberOfFrames"), sound.Get("sampleRate"))
		sound.Call("copyTo", buffer.Call("getChannelData", 0), map[string]any{"planeIndex": 0, "format": "f32-planar"})
		source := s.context.Call("createBufferSource")
		source.Set("buffer", buffer)
		source.Call("connect", sp.into)
		source.Call("start", math.Round(start*voiceRate)/voiceRate, late)
	})
}

// tidy lets go of the speakers who have long been silent, and of those whose decoder has failed or swallowed frames.
func (s *stage) tidy() {
	s.speakers = slices.DeleteFunc(s.speakers, func(sp *speaker) bool {
		now := s.now()
		stuck := len(sp.starts) > 0 && now > sp.starts[0]+1
		if !stuck && now < sp.end+voiceLinger && sp.decoder.Get("state").String() != "closed" {
			return false
		}
		_ = try(func() { sp.decoder.Call("close") })
		if sp.panner.Truthy() {
			sp.panner.Call("disconnect")
		}
		sp.decoded.Release()
		sp.failed.Release()
		return true
	})
}
