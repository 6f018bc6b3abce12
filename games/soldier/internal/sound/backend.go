// Package sound synthesises all that Soldier Fight sounds like, and plays it on a small back end, such as a browser's
// Web Audio or a desktop's sound card.
//
// A [Cue] is synthesised here when it is first needed, so a back end only keeps clips and plays them.
package sound

// Rate is the samples in a second of every clip.
const Rate = 32000

// Backend is a speaker. It adds its voices together, and should fall silent while no frames are drawn, as in a hidden
// tab, since nothing ends a loop then.
type Backend interface {
	// Load makes a clip from mono samples between -1 and 1, and may keep the slice. There are some fifty clips in all,
	// and none is released.
	Load(samples []float32) Clip
}

// Clip is a sound that a back end keeps.
type Clip interface {
	// Play starts a new voice, which ends with the clip unless it loops. The gain runs from 0 to 1, and the pan from
	// -1 (left) to 1 (right), at equal power.
	Play(gain, pan float64, loop bool) Voice
}

// Voice is a clip that is playing. Its methods do nothing once it has ended.
type Voice interface {
	// Set changes the gain and the pan, best over some 10 ms so that nothing clicks.
	Set(gain, pan float64)
	// Stop ends the voice, best by fading it out as quickly.
	Stop()
}
