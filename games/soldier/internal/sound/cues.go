package sound

import "slices"

// Cue is one of the game's sounds.
type Cue uint8

// The cues. Those up to Chat come from nowhere on the map, and are for [Mixer.Play].
const (
	Click Cue = iota
	RoundStart
	RoundWon
	RoundLost
	HitMarker
	HeadshotMarker
	KillMarker
	FlagTaken // by the player's side
	FlagLost  // to the other side
	FlagDropped
	FlagReturned
	Scored
	Conceded
	Chat

	Pistols
	SMG
	Rifle
	Shotgun
	Hunter
	Launcher
	Sniper
	Minigun
	Sidearm
	Knife
	Charge // a sniper rifle winding up
	SpinUp // a minigun winding up
	Unload
	Load
	Switch
	Throw
	Bounce

	Jet // loops
	LeftStep
	RightStep
	Jump
	Landing
	Tumble
	Spring

	Impact
	Ricochet
	Explosion
	Wound
	Death
	Spawn
	Medikit
	GrenadePack

	cueCount
)

// Pitches of the scale that all the tunes share.
const g3, c4, eb4, e4, g4, c5, e5, g5, c6, e6 = 196, 262, 311, 330, 392, 523, 659, 784, 1047, 1319

var recipes = [cueCount]recipe{
	Click:          {level: 0.2, layers: []layer{tone(1100, 800, 0.05, 1), hiss(3500, 2500, 0.012, 0.4)}},
	RoundStart:     {level: 0.35, layers: tune(horn, 0.13, 0.7, g4, g4, c5)},
	RoundWon:       {level: 0.4, layers: slices.Concat(tune(horn, 0.14, 1, c4, e4, g4, c5), chord(0.42, 1.2, e4, g4))},
	RoundLost:      {level: 0.35, layers: slices.Concat(tune(horn, 0.24, 1, g4, eb4, c4), chord(0.48, 1.1, g3))},
	HitMarker:      {level: 0.25, layers: []layer{tone(1900, 1700, 0.06, 1), hiss(4200, 3000, 0.015, 0.5)}},
	HeadshotMarker: {level: 0.28, layers: []layer{tone(2640, 2640, 0.22, 1), tone(3950, 3950, 0.12, 0.5)}},
	KillMarker:     {level: 0.35, layers: append(tune(tone, 0.07, 0.35, c6, e6), tone(170, 70, 0.16, 1))},
	FlagTaken:      {level: 0.35, layers: tune(horn, 0.09, 0.4, c5, g5)},
	FlagLost:       {level: 0.35, layers: tune(horn, 0.13, 0.3, g4, eb4, g4, eb4)},
	FlagDropped:    {level: 0.3, layers: tune(horn, 0.1, 0.3, g4, c4)},
	FlagReturned:   {level: 0.3, layers: tune(tone, 0.09, 0.45, g5, e5, c5)},
	Scored:         {level: 0.4, layers: slices.Concat(tune(horn, 0.09, 0.7, g4, c5, e5, g5), chord(0.27, 0.8, c5))},
	Conceded:       {level: 0.35, layers: tune(horn, 0.16, 0.6, eb4, c4, g3)},
	Chat:           {level: 0.15, layers: tune(tone, 0.06, 0.14, g5, c6)},

	Pistols: shot(0.4, 2300, 190, 0.3),
	SMG:     shot(0.28, 3000, 230, 0.16),
	Rifle:   shot(0.38, 1900, 160, 0.28),
	Shotgun: shot(0.52, 1100, 110, 0.45, slices.Concat(clack(0.26, 1300, 0.3), clack(0.37, 1800, 0.35))...),
	Hunter:  shot(0.48, 2600, 140, 0.6, clack(0.36, 2200, 0.2)...),
	Sniper:  shot(0.6, 3400, 100, 1, roar(900, 200, 0.6, 0.14).after(0.2).swell(0.02)),
	Minigun: shot(0.26, 1500, 130, 0.11),
	Sidearm: shot(0.3, 3300, 280, 0.18),
	Launcher: {level: 0.45, drive: 1.5, layers: []layer{
		tone(330, 70, 0.22, 1), roar(900, 200, 0.2, 0.4), hiss(2000, 900, 0.35, 0.1),
	}},
	Knife: {level: 0.28, layers: []layer{
		hiss(1400, 5200, 0.17, 1).swell(0.06), tone(4300, 4500, 0.2, 0.12).after(0.05),
	}},
	Charge: {level: 0.14, layers: []layer{tone(700, 2400, 0.45, 1).swell(0.3), hiss(1500, 4000, 0.45, 0.3).swell(0.3)}},
	SpinUp: {level: 0.2, layers: []layer{horn(70, 460, 0.6, 1).swell(0.35), hiss(500, 2600, 0.6, 0.35).swell(0.35)}},
	Unload: {level: 0.2, layers: append(clack(0, 1700, 1), hiss(1900, 900, 0.14, 0.3).after(0.05).swell(0.04))},
	Load:   {level: 0.24, layers: slices.Concat(clack(0, 1100, 0.8), clack(0.09, 2300, 1))},
	Switch: {level: 0.16, layers: append(clack(0.07, 1500, 1), hiss(800, 1800, 0.1, 0.4).swell(0.04))},
	Throw:  {level: 0.2, layers: append(clack(0, 3200, 0.6), hiss(500, 1500, 0.24, 1).after(0.03).swell(0.09))},
	Bounce: {level: 0.2, layers: []layer{
		tone(1250, 1200, 0.09, 1), tone(2030, 2000, 0.06, 0.6), roar(600, 300, 0.04, 1),
	}},

	Jet:       {level: 0.17, loops: true, layers: []layer{roar(380, 380, 1, 1).held(), hiss(2100, 2100, 1, 0.3).held()}},
	LeftStep:  {level: 0.08, layers: []layer{roar(520, 220, 0.07, 1), hiss(2400, 1500, 0.04, 0.25)}},
	RightStep: {level: 0.08, layers: []layer{roar(640, 260, 0.07, 1), hiss(2900, 1700, 0.04, 0.25)}},
	Jump:      {level: 0.1, layers: []layer{roar(500, 250, 0.06, 1), hiss(700, 1600, 0.14, 0.4).swell(0.04)}},
	Landing: {level: 0.2, layers: []layer{
		tone(130, 55, 0.13, 1), roar(700, 200, 0.13, 0.8), hiss(2200, 1200, 0.1, 0.15),
	}},
	Tumble: {level: 0.14, layers: []layer{hiss(500, 1300, 0.3, 1).swell(0.1), roar(350, 150, 0.14, 0.8).after(0.14)}},
	Spring: {level: 0.25, layers: []layer{horn(130, 520, 0.3, 1), roar(500, 200, 0.06, 0.5)}},

	Impact:   {level: 0.11, layers: []layer{hiss(2600, 900, 0.07, 1), roar(600, 250, 0.06, 0.7)}},
	Ricochet: {level: 0.1, layers: []layer{hiss(3000, 1200, 0.04, 1), tone(3600, 1500, 0.26, 0.6).swell(0.01)}},
	Explosion: {level: 0.7, drive: 3, layers: []layer{
		hiss(2400, 500, 0.14, 0.6), tone(120, 32, 0.6, 1), roar(1100, 70, 1.4, 1),
		hiss(3200, 1200, 0.8, 0.05).after(0.15).swell(0.1),
	}},
	Wound: {level: 0.3, drive: 1.5, layers: []layer{tone(210, 80, 0.1, 1), hiss(1300, 450, 0.09, 0.7)}},
	Death: {level: 0.35, drive: 1.5, layers: []layer{
		horn(200, 75, 0.35, 0.7).swell(0.02), hiss(800, 350, 0.3, 0.4), tone(110, 45, 0.2, 1),
		roar(400, 120, 0.2, 0.5).after(0.25),
	}},
	Spawn: {level: 0.18, layers: []layer{
		tone(c4, c6, 0.4, 1).swell(0.12), tone(g4, 2*g5, 0.4, 0.5).swell(0.12), hiss(1500, 5000, 0.4, 0.2).swell(0.15),
	}},
	Medikit:     {level: 0.28, layers: tune(tone, 0.06, 0.35, c5, e5, g5, c6)},
	GrenadePack: {level: 0.28, layers: slices.Concat(clack(0, 900, 1), clack(0.08, 1400, 1), clack(0.15, 2000, 0.8))},
}

// shot is a gun's report: a crack at one pitch, a thump at another, and a tail that dulls as it fades.
func shot(level, crack, thump, length float64, more ...layer) recipe {
	return recipe{level: level, drive: 2.5, layers: append(more,
		hiss(1.5*crack, 0.6*crack, 0.03+0.1*length, 1), tone(1.6*thump, 0.4*thump, 0.05+0.25*length, 1.3),
		roar(crack, 0.12*crack, length, 0.5))}
}

// clack is metal meeting metal.
func clack(at, pitch, gain float64) []layer {
	return []layer{
		hiss(1.6*pitch, pitch, 0.03, gain).after(at), tone(pitch, 0.97*pitch, 0.05, 0.5*gain).after(at),
		tone(0.2*pitch, 0.12*pitch, 0.04, 0.6*gain).after(at),
	}
}

// tune is notes a beat apart, of which the last rings on.
func tune(instrument func(from, to, length, gain float64) layer, beat, ring float64, pitches ...float64) []layer {
	notes := make([]layer, len(pitches))
	for i, pitch := range pitches {
		notes[i] = instrument(pitch, pitch, 2.5*beat, 1).after(float64(i) * beat).swell(0.008)
	}
	notes[len(notes)-1].length = ring
	return notes
}

func chord(at, length float64, pitches ...float64) (notes []layer) {
	for _, pitch := range pitches {
		notes = append(notes, horn(pitch, pitch, length, 0.6).after(at).swell(0.03))
	}
	return notes
}
