package figure

import (
	"image/color"
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// These are centred on the origin. A Shell is what a launcher fires; the two pickups are 12 units wide.
var (
	Grenade = paint.Outlined(outline, grenade(0, 0)...)
	Shell   = paint.Outlined(outline, paint.Oval(olive, 0.6, 0, 2.2, 1.4), paint.Box(brass, -2.2, -1.4, 2.2, 2.8))
	Medikit = paint.Outlined(0.6,
		paint.Box(steel, -2.4, -5.6, 4.8, 1.8), paint.Polygon(paint.RGB(0xf6f4ee),
			-6, -3.2, -5, -4.2, 5, -4.2, 6, -3.2, 6, 3.6, 5, 4.6, -5, 4.6, -6, 3.6),
		paint.Polygon(chrome, -6, 3, 6, 3, 6, 3.6, 5, 4.6, -5, 4.6, -6, 3.6),
		paint.Box(paint.RGB(0x22b060), -2.9, -1.3, 5.8, 2), paint.Box(paint.RGB(0x22b060), -1, -3.2, 2, 5.8))
	GrenadePack = paint.Outlined(0.6, append(append(grenade(-2.6, -2.6), grenade(2.6, -2.6)...),
		paint.Box(wood, -6, -1.2, 12, 5.8), paint.Box(darker(wood, 0.35), -6, 3.2, 12, 1.4),
		paint.Box(brass, -6, 0.3, 12, 1.4), paint.Box(steel, -6, -1.2, 1.3, 5.8), paint.Box(steel, 4.7, -1.2, 1.3, 5.8))...)
)

func grenade(x, y float64) []paint.Shape {
	return []paint.Shape{
		paint.Box(chrome, x-0.7, y-3, 1.9, 1.3), paint.Oval(olive, x, y, 1.8, 2.2),
		paint.Box(darker(olive, 0.4), x-1.8, y-0.3, 3.6, 0.6), paint.Oval(paint.RGB(0xc8e090), x-0.6, y-1, 0.5, 0.5),
	}
}

// Plinth is what a flag stands in at home, with the ground at the origin.
var Plinth = paint.Outlined(outline, paint.Polygon(steel, -9, 0.6, -7, -2, 7, -2, 9, 0.6),
	paint.Box(chrome, -7, -2.2, 14, 0.8), paint.Box(brass, -2, -3.6, 4, 1.5))

const (
	// FlagHeight is the length of a flag's pole.
	FlagHeight = 34

	flagFrames, ticksPerFlagFrame = 16, 3
)

var flags = func() (frames [rules.Blue + 1][flagFrames]*paint.Art) {
	for team := range frames {
		for i := range frames[team] {
			frames[team][i] = flagArt(TeamColor(rules.Team(team)), 2*math.Pi*float64(i)/flagFrames)
		}
	}
	return frames
}()

// Flag returns a team's flag as it flies at a moment, to the right of a pole that stands on the origin.
func Flag(team rules.Team, now float64) *paint.Art {
	return flags[team][uint(max(now, 0)/ticksPerFlagFrame)%flagFrames]
}

var flagIcons = func() (icons [rules.Blue + 1]*paint.Art) {
	for team := range icons {
		icons[team] = paint.Outlined(0.6, paint.Box(chrome, -4.6, -6, 1.2, 12),
			paint.Polygon(TeamColor(rules.Team(team)), -3.4, -5.6, 5.4, -5.6, 3, -2.4, 5.4, 0.8, -3.4, 0.8))
	}
	return icons
}()

// FlagIcon returns a small flag, 12 units tall and centred on the origin.
func FlagIcon(team rules.Team) *paint.Art { return flagIcons[team] }

// flagArt is a swallowtail with a diamond, at one phase of a wave that runs out from the pole.
func flagArt(cloth color.NRGBA, phase float64) *paint.Art {
	const length, depth, notch, top = 21, 12, 5, 1.5 - FlagHeight
	// waved bends a polygon that is given on the flat cloth.
	waved := func(c color.NRGBA, corners ...geom.Vec2) paint.Shape {
		const steps = 8
		var xy []float64
		for i, corner := range corners {
			for step := range steps {
				p := corner.Lerp(corners[(i+1)%len(corners)], float64(step)/steps)
				xy = append(xy, p.X, top+p.Y+p.X*(0.05+0.09*math.Sin(p.X/3.2-phase)))
			}
		}
		return paint.Polygon(c, xy...)
	}
	v := geom.V2
	return paint.Outlined(outline,
		waved(cloth, v(0, 0), v(length, 0), v(length-notch, depth/2), v(length, depth), v(0, depth)),
		waved(darker(cloth, 0.25), v(0, depth-2), v(length-notch/3.0, depth-2), v(length, depth), v(0, depth)),
		waved(paint.RGB(0xfff0c0), v(4, depth/2-0.5), v(7.5, 1.8), v(11, depth/2-0.5), v(7.5, depth-2.8)),
		paint.Box(chrome, -0.6, -FlagHeight, 1.2, FlagHeight), paint.Oval(brass, 0, -FlagHeight, 1.3, 1.3))
}
