package scenery

import (
	"image/color"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
)

// A material is how a kind of terrain looks on every map.
type material struct {
	pattern pattern
	dye     color.NRGBA // mixed into the map's own colours, by its alpha
	halo    color.NRGBA // the light along its open edges
	thorns  float64     // the length of the spikes on them
	// The map's opacity is held within these. Soldat hides some terrain behind pictures that are not in the map, and
	// nobody should walk into what they cannot see; what lets some things through should look as if it might.
	faintest, densest uint8
}

func tinge(hex uint32, strength float64) color.NRGBA { return paint.Fade(paint.RGB(hex), strength) }

var teamDyes = [...]uint32{0xff4a40, 0x3f9cff, 0xffd23f, 0x62e06a}

func materialOf(k arena.Kind) material {
	const firstTeamKind = 10
	switch k {
	case arena.Solid:
		return material{pattern: stone, faintest: 70, densest: 255}
	case arena.Decor, arena.FlagsOnly:
		return material{densest: 255}
	case arena.Background, arena.BackgroundEdge:
		return material{pattern: farStone, densest: 255}
	case arena.Ice:
		return material{glaze, tinge(0x9fd8f8, 0.7), tinge(0xe0f8ff, 0.3), 0, 70, 255}
	case arena.Deadly, arena.Shredder:
		return material{stripes, tinge(0xe02c30, 0.75), tinge(0xff3020, 0.3), 6, 0, 255}
	case arena.Explodes:
		return material{stripes, tinge(0xf0b020, 0.8), tinge(0xffc020, 0.35), 0, 0, 255}
	case arena.Hurts, arena.HurtsCarriers:
		return material{stone, tinge(0xa83848, 0.55), color.NRGBA{}, 3.5, 0, 255}
	case arena.Lava:
		return material{magma, tinge(0xff6414, 0.8), tinge(0xff8a28, 0.6), 0, 0, 255}
	case arena.Heals:
		return material{crosses, tinge(0x38c878, 0.7), tinge(0x80ffb0, 0.45), 0, 70, 255}
	case arena.Bouncy:
		return material{chevrons, tinge(0xe858d8, 0.7), tinge(0xff90f0, 0.35), 0, 70, 255}
	case arena.SoldiersOnly, arena.NonCarriersOnly:
		return material{pattern: grille, faintest: 70, densest: 230}
	case arena.BulletsOnly, arena.CarriersOnly:
		return material{pattern: shimmer, dye: tinge(0xb0e8f0, 0.25), densest: 170}
	}
	screen := material{pattern: shimmer, dye: tinge(teamDyes[int(k-firstTeamKind)/2%len(teamDyes)], 0.7), densest: 140}
	if stopsSoldiers := k%2 == 1; stopsSoldiers {
		screen.pattern, screen.faintest = grille, 70
	}
	return screen
}

func (m material) apply(c color.NRGBA) color.NRGBA {
	opacity := min(max(c.A, m.faintest), m.densest)
	c = paint.Mix(c, m.dye, float64(m.dye.A)/255)
	c.A = opacity
	return c
}
