//go:build e2e

package page_test

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/testing/browsertest"
)

// recorder tapes what the microphone gives the page, and what the page gives the loudspeakers, at 8 kHz. Each piece is
// timed as it is read, by the clock that all browsers on a machine share.
const recorder = `
	window.tapes = {spoken: [], played: []};
	const tape = async (name, track) => {
		const Reader = window.TrackReader ?? MediaStreamTrackProcessor;
		for await (const sound of new Reader({track, maxBufferSize: 500}).readable) {
			const ear = (planeIndex) => {
				const all = new Float32Array(sound.numberOfFrames), step = sound.sampleRate / 8000;
				sound.copyTo(all, {planeIndex, format: "f32-planar"});
				const few = new Array(Math.round(all.length / step)).fill(0);
				all.forEach((x, i) => few[Math.min(Math.floor(i / step), few.length - 1)] += Math.round(x * 1000));
				return few;
			};
			tapes[name].push({At: Date.now(), Left: ear(0), Right: ear(sound.numberOfChannels - 1)});
			sound.close();
		}
	};
	const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
	navigator.mediaDevices.getUserMedia = async (wish) => {
		const stream = await ask(wish);
		tape("spoken", stream.getAudioTracks()[0].clone());
		return stream;
	};
	const connect = GainNode.prototype.connect;
	GainNode.prototype.connect = function (to) {
		if (to instanceof AudioDestinationNode) {
			tape("played", connect.call(this, this.context.createMediaStreamDestination()).stream.getAudioTracks()[0]);
		}
		return connect.call(this, to);
	}`

const (
	samplesPerMilli = 8
	hop, span       = 5, 20 // milliseconds from one spectrum to the next, and in each
)

type tape []struct {
	At          int64 // in milliseconds, of the piece's end
	Left, Right []float64
}

func recording(p *browsertest.Page, name string) tape {
	return browsertest.Eval[tape](p, "tapes."+name+".splice(0)")
}

func (t tape) energy() (left, right float64) {
	for _, piece := range t {
		for i := range piece.Left {
			left, right = left+piece.Left[i]*piece.Left[i], right+piece.Right[i]*piece.Right[i]
		}
	}
	return left, right
}

// spectrogram returns the left ear's spectra, each with its time in milliseconds. A piece is often read late and never
// early, so each is dated by the earliest that it and the next few imply.
func (t tape) spectrogram() (spectra [][]float64, times []int64) {
	var samples []float64
	for i, piece := range t {
		began, ahead := int64(math.MaxInt64), 0
		for _, next := range t[i:min(i+20, len(t))] {
			ahead += len(next.Left)
			began = min(began, next.At-int64(ahead/samplesPerMilli))
		}
		began -= int64(len(samples) / samplesPerMilli)
		samples = append(samples, piece.Left...)
		for ; len(samples) >= span*samplesPerMilli; samples, began = samples[hop*samplesPerMilli:], began+hop {
			spectra, times = append(spectra, spectrum(samples[:span*samplesPerMilli])), append(times, began)
		}
	}
	return spectra, times
}

// spectrum returns the loudness at each 100 Hz from 200 to 3,000.
func spectrum(samples []float64) (bands []float64) {
	for hertz := 200.0; hertz <= 3000; hertz += 100 {
		sum, turn, phase := 0i, cmplx.Rect(1, 2*math.Pi*hertz/(1000*samplesPerMilli)), 1+0i
		for i, x := range samples {
			taper := float64(min(i, len(samples)-i))
			sum, phase = sum+complex(x*taper, 0)*phase, phase*turn
		}
		bands = append(bands, math.Sqrt(cmplx.Abs(sum)))
	}
	return bands
}

// likeness correlates two spectrograms about each band's own mean, so that merely being the same voice counts for
// nothing.
func likeness(a, b [][]float64) float64 {
	var ab, aa, bb float64
	for band := range a[0] {
		var meanA, meanB float64
		for i := range a {
			meanA, meanB = meanA+a[i][band]/float64(len(a)), meanB+b[i][band]/float64(len(a))
		}
		for i := range a {
			x, y := a[i][band]-meanA, b[i][band]-meanB
			ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
		}
	}
	return ab / math.Sqrt(aa*bb+1)
}

// overhear records both ends until most of a stretch of speech is found in what was played, which a busy machine can
// spoil for a while. It returns the median delay, and the tape.
func overhear(t *testing.T, speaker, listener *browsertest.Page) (time.Duration, tape) {
	t.Helper()
	for range 8 {
		browsertest.Eval[int](listener, "tapes.played.length = 0")
		browsertest.Eval[int](speaker, "tapes.spoken.length = 0")
		time.Sleep(4 * time.Second)
		spoken, played := recording(speaker, "spoken"), recording(listener, "played")
		scores, delays := find(spoken, played)
		t.Logf("likeness %.2f, delays %v", scores, delays)
		if len(delays) >= 4 {
			slices.Sort(delays)
			return delays[len(delays)/2], played
		}
	}
	t.Fatal("what was played is not what was said")
	return 0, nil
}

// find looks for each half second of one tape in the second that follows on another. It returns how alike the best
// match of each is, and the delays of the good ones.
func find(spoken, played tape) (scores []float64, delays []time.Duration) {
	const piece, longest, alike = 500 / hop, 1000, 0.7
	in, said := spoken.spectrogram()
	out, heard := played.spectrogram()
	for at := 0; at+piece+300/hop <= len(in); at += piece {
		best, delay := 0.0, int64(0)
		for i := 0; i+piece <= len(out); i++ {
			if lag := heard[i] - said[at]; lag > 0 && lag < longest {
				if score := likeness(in[at:at+piece], out[i:]); score > best {
					best, delay = score, lag
				}
			}
		}
		scores = append(scores, best)
		if best > alike {
			delays = append(delays, time.Duration(delay)*time.Millisecond)
		}
	}
	return scores, delays
}
