package sound

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/riposte-net/riposte/geom"
)

const (
	// maxVoices bounds a back end's work. Past it, the faintest voice makes way for a louder one.
	maxVoices = 20
	// headroom is the most that the voices' levels may add up to, as the root of their squares, which is how unrelated
	// sounds add. Past it, all are turned down.
	headroom = 0.7
	// flam is the time within which a cue that starts again sounds like one louder sound, so that it is left out.
	flam = 25 * time.Millisecond
	// inaudible is the gain below which nothing is played.
	inaudible = 0.015
	// A sound is half as loud at halfWay map units, silent at earshot, and as far to one side as it gets at wide.
	halfWay, earshot, wide = 260, 1100, 420
)

// Mixer decides what plays, how loudly and from which side. Its zero value is silent.
type Mixer struct {
	backend Backend
	now     func() time.Time
	clips   [cueCount]*clip
	voices  []*voice
	ear     geom.Vec2
	duck    float64 // the share by which every voice is turned down
	muted   bool
}

type clip struct {
	Clip
	length time.Duration
}

type voice struct {
	Voice
	cue       Cue
	gain, pan float64
	started   time.Time

	source any  // of a held sound, or nil
	held   bool // since the last frame
}

// NewMixer returns a mixer for a back end, which may be nil.
func NewMixer(b Backend) *Mixer { return &Mixer{backend: b, now: time.Now} }

// SetMuted silences the mixer at once, or lets it sound again.
func (m *Mixer) SetMuted(muted bool) {
	m.muted = muted
	if muted {
		m.stop(func(*voice) bool { return true })
	}
}

// Muted reports whether the mixer is muted.
func (m *Mixer) Muted() bool { return m.muted }

// Play plays a cue that comes from nowhere on the map, such as a click.
func (m *Mixer) Play(c Cue) { m.start(&voice{cue: c, gain: recipes[c].level}) }

// PlayAt plays a cue that comes from a point of the map.
func (m *Mixer) PlayAt(c Cue, at geom.Vec2) {
	v := &voice{cue: c}
	v.gain, v.pan = m.place(c, at)
	m.start(v)
}

// Hold plays a cue for as long as it is called in every frame. The source is any comparable value that tells this
// sound from others of the same cue. A cue that does not loop is heard once.
func (m *Mixer) Hold(c Cue, source any, at geom.Vec2) {
	gain, pan := m.place(c, at)
	i := slices.IndexFunc(m.voices, func(v *voice) bool { return v.cue == c && v.source == source })
	if i < 0 {
		m.start(&voice{cue: c, gain: gain, pan: pan, source: source, held: true})
		return
	}
	v := m.voices[i]
	v.held = gain >= inaudible
	if math.Abs(gain-v.gain) > 0.005 || math.Abs(pan-v.pan) > 0.03 {
		v.gain, v.pan = gain, pan
		v.Set(gain*(1-m.duck), pan)
	}
}

// EndFrame stops the sounds that are no longer held, and moves the listener to a point of the map. It also synthesises
// one cue ahead of its need, so that the first explosion does not hold up a frame of the fight.
func (m *Mixer) EndFrame(ear geom.Vec2) {
	m.ear = ear
	m.stop(func(v *voice) bool { return v.source != nil && !v.held })
	for _, v := range m.voices {
		v.held = false
	}
	if m.backend == nil || m.muted {
		return
	}
	m.balance(m.now())
	if missing := slices.Index(m.clips[:], nil); missing >= 0 {
		m.clip(Cue(missing))
	}
}

func (m *Mixer) place(c Cue, at geom.Vec2) (gain, pan float64) {
	d := at.Dist(m.ear)
	gain = recipes[c].level * geom.Clamp(3*(1-d/earshot), 0, 1) / (1 + d*d/(halfWay*halfWay))
	return gain, 0.8 * geom.Clamp((at.X-m.ear.X)/wide, -1, 1)
}

func (m *Mixer) clip(c Cue) *clip {
	if m.clips[c] == nil {
		samples := c.synthesise()
		m.clips[c] = &clip{m.backend.Load(samples), time.Duration(len(samples)) * time.Second / Rate}
	}
	return m.clips[c]
}

func (m *Mixer) start(v *voice) {
	if m.backend == nil || m.muted || v.gain < inaudible {
		return
	}
	now := m.now()
	doubles := func(o *voice) bool { return o.cue == v.cue && now.Sub(o.started) < flam && 1.5*o.gain > v.gain }
	if slices.ContainsFunc(m.voices, doubles) {
		return
	}
	m.forgetEnded(now)
	if len(m.voices) == maxVoices {
		faintest := slices.MinFunc(m.voices, func(a, b *voice) int { return cmp.Compare(m.level(a, now), m.level(b, now)) })
		if m.level(faintest, now) >= v.gain {
			return
		}
		m.stop(func(o *voice) bool { return o == faintest })
	}
	c := m.clip(v.cue)
	v.started, m.voices = now, append(m.voices, v)
	m.balance(now)
	v.Voice = c.Play(v.gain*(1-m.duck), v.pan, recipes[v.cue].loops)
}

// level is roughly how loud a voice is by now, given that most cues die away.
func (m *Mixer) level(v *voice, now time.Time) float64 {
	if v.source != nil {
		return v.gain
	}
	left := max(1-float64(now.Sub(v.started))/float64(m.clips[v.cue].length), 0)
	return v.gain * left * left
}

// balance keeps the sum of the voices from clipping.
func (m *Mixer) balance(now time.Time) {
	power := 0.0
	for _, v := range m.voices {
		level := m.level(v, now)
		power += level * level
	}
	duck := max(1-headroom/math.Sqrt(power), 0)
	if math.Abs(duck-m.duck) < 0.05 {
		return
	}
	m.duck = duck
	for _, v := range m.voices {
		if v.Voice != nil {
			v.Set(v.gain*(1-duck), v.pan)
		}
	}
}

func (m *Mixer) forgetEnded(now time.Time) {
	m.voices = slices.DeleteFunc(m.voices, func(v *voice) bool { return m.level(v, now) == 0 })
}

func (m *Mixer) stop(which func(*voice) bool) {
	m.voices = slices.DeleteFunc(m.voices, func(v *voice) bool {
		if !which(v) {
			return false
		}
		v.Stop()
		return true
	})
}
