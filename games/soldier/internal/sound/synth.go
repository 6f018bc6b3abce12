package sound

import "math"

// A recipe is a sound as a sum of layers. Times are seconds, and pitches hertz.
type recipe struct {
	level  float64 // the gain that it plays at, from nearby
	drive  float64 // how hard the sum is squashed, which thickens a bang; 0 leaves it clean
	loops  bool
	layers []layer
}

// A layer is a tone, or noise around a pitch, that glides from one pitch to another as it dies away.
type layer struct {
	wave       wave
	from, to   float64
	gain       float64
	at, length float64
	attack     float64 // how long it takes to swell; 0 is as quickly as can be without a click
	steady     bool    // does not die away
}

type wave uint8

const (
	sine wave = iota
	reed      // a tone with overtones
	band      // noise around the pitch
	low       // noise below the pitch
)

func tone(from, to, length, gain float64) layer {
	return layer{sine, from, to, gain, 0, length, 0, false}
}
func horn(from, to, length, gain float64) layer {
	return layer{reed, from, to, gain, 0, length, 0, false}
}
func hiss(from, to, length, gain float64) layer {
	return layer{band, from, to, gain, 0, length, 0, false}
}
func roar(from, to, length, gain float64) layer {
	return layer{low, from, to, gain, 0, length, 0, false}
}

func (l layer) after(seconds float64) layer { l.at += seconds; return l }
func (l layer) swell(seconds float64) layer { l.attack = seconds; return l }
func (l layer) held() layer                 { l.steady = true; return l }

const (
	peak = 0.9
	// edge is the samples over which a layer starts and ends, and seam those over which a loop's ends are joined.
	edge, seam = Rate / 1000, Rate / 10
)

func (c Cue) synthesise() []float32 {
	r := &recipes[c]
	seconds := 0.0
	for _, l := range r.layers {
		seconds = max(seconds, l.at+l.length)
	}
	sum := make([]float32, int(seconds*Rate)+1)
	for i, l := range r.layers {
		l.addTo(sum[int(l.at*Rate):][:int(l.length*Rate)], noise(int(c)<<8+i+1)*0x9e3779b1)
	}
	if r.drive > 0 {
		normalise(sum, float32(r.drive))
		for i, x := range sum {
			sum[i] = x / (1 + max(x, -x))
		}
	}
	centre(sum)
	if r.loops {
		sum = joinEnds(sum[edge : len(sum)-edge-1])
	}
	normalise(sum, peak)
	return sum
}

// addTo works out the pitch and the envelope once a block, which is what keeps synthesis to a millisecond or so a cue.
func (l layer) addTo(out []float32, random noise) {
	const block = edge
	var phase, lowpass, bandpass, level float64
	for start := 0; start+block <= len(out); start += block {
		pitch := l.from * math.Pow(l.to/l.from, float64(start)/float64(len(out)))
		slope := (l.envelope(start+block, len(out)-len(out)%block) - level) / block
		// Noise goes through a state-variable filter, and is made as loud at any pitch as a tone is.
		tuning, boost := 2*math.Sin(math.Pi*min(pitch, Rate/6)/Rate), math.Sqrt(0.4*Rate/pitch)
		for i := start; i < start+block; i++ {
			var x float64
			if l.wave >= band {
				lowpass += tuning * bandpass
				bandpass += tuning * (random.next() - lowpass - 0.9*bandpass)
				x = boost * bandpass
				if l.wave == low {
					x = boost * lowpass
				}
			} else {
				phase += pitch / Rate
				x = sin(phase)
				if l.wave == reed {
					x = 0.7*x + 0.35*sin(2*phase) + 0.25*sin(3*phase) + 0.1*sin(5*phase)
				}
			}
			level += slope
			out[i] += float32(x * level)
		}
	}
}

// envelope is the layer's loudness at one of its samples. It falls by 40 dB on the way, and ends at nothing.
func (l layer) envelope(sample, of int) float64 {
	share := float64(sample) / float64(of)
	level := l.gain * min(float64(sample)/max(l.attack*Rate, edge), 1)
	switch {
	case !l.steady:
		return level * math.Exp(-4*max(share-l.attack/l.length, 0)) * (1 - share*share)
	case sample == of:
		return 0
	}
	return level
}

// sin is the sine of some turns, to a thousandth, from two parabolas.
func sin(turns float64) float64 {
	x := 1 - 2*(turns-math.Floor(turns))
	y := 4 * x * (1 - math.Abs(x))
	return y * (0.775 + 0.225*math.Abs(y))
}

// noise is a xorshift generator, so that a cue is the same everywhere.
type noise uint32

func (n *noise) next() float64 {
	*n ^= *n << 13
	*n ^= *n >> 17
	*n ^= *n << 5
	return float64(int32(*n)) / (1 << 31)
}

// joinEnds shortens a steady sound by fading its end into its start, so that it loops without a seam.
func joinEnds(samples []float32) []float32 {
	loop, tail := samples[:len(samples)-seam], samples[len(samples)-seam:]
	for i, x := range tail {
		in, out := math.Sincos(math.Pi / 2 * float64(i) / seam)
		loop[i] = loop[i]*float32(in) + x*float32(out)
	}
	return loop
}

// centre filters out what is too low to hear, which would only use up headroom.
func centre(samples []float32) {
	const cutoff = 25 * 2 * math.Pi / Rate
	var drift float32
	for i, x := range samples {
		drift += cutoff * (x - drift)
		samples[i] = x - drift
	}
}

func normalise(samples []float32, to float32) {
	var highest float32
	for _, x := range samples {
		highest = max(highest, x, -x)
	}
	for i := range samples {
		samples[i] *= to / highest
	}
}
