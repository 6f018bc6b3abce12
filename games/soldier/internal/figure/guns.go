package figure

import (
	"image/color"

	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

var (
	steel   = paint.RGB(0x6c7894)
	chrome  = paint.RGB(0xc4ccdc)
	wood    = paint.RGB(0xb0703c)
	olive   = paint.RGB(0x7a9a48)
	leather = paint.RGB(0x4a3a3c)
	sand    = paint.RGB(0xc8b484)
	brass   = paint.RGB(0xffc64a)
)

// Gun is how a weapon looks. Its art points along the x axis from the shoulder.
type Gun struct {
	Art *paint.Art
	// Butt and Muzzle are where the art begins and ends.
	Butt, Muzzle float64
	// Kick is how far a shot drives it back. A stab's is negative.
	Kick float64

	grip, foregrip float64    // where the hands hold it; with no foregrip, one hand is free
	turned         *paint.Art // alternates with Art while it spins
}

// Guns has a gun for each of [rules.Weapons].
var Guns = [len(rules.Weapons)]Gun{
	rules.SMG: {Butt: 1, Muzzle: 12, Kick: 1.2, grip: 4.2, foregrip: 7.4, Art: paint.Outlined(outline,
		paint.Box(steel, 1, -0.8, 3, 0.9), paint.Box(steel, 1, -0.8, 0.8, 2.4), paint.Box(chrome, 9, -0.6, 3, 0.9),
		paint.Box(leather, 3.8, 0.5, 1.2, 2.2), paint.Box(steel, 6.3, 0.5, 1.1, 3.8), paint.Box(steel, 3.4, -1.3, 6.4, 2.2),
		paint.Box(brass, 5, -1.3, 3.6, 0.8))},
	rules.Rifle: {Butt: -0.5, Muzzle: 15.5, Kick: 1.7, grip: 4, foregrip: 7.6, Art: paint.Outlined(outline,
		paint.Polygon(wood, -0.5, -0.7, 3.5, -0.7, 3.5, 0.7, -0.5, 1.9), paint.Box(chrome, 11, -0.6, 4.5, 0.8),
		paint.Box(steel, 13.4, -1.6, 0.7, 1.2), paint.Polygon(steel, 5.6, 0.5, 7.2, 0.5, 8.3, 3.4, 6.8, 4),
		paint.Box(steel, 3, -1.2, 5.5, 2), paint.Box(wood, 8.2, -1, 3.6, 1.7), paint.Box(chrome, 3.6, -1.2, 4, 0.5))},
	rules.Shotgun: {Butt: -0.5, Muzzle: 14, Kick: 3, grip: 3.8, foregrip: 7.8, Art: paint.Outlined(outline,
		paint.Polygon(leather, -0.5, -0.5, 4, -0.9, 4, 0.8, -0.5, 2.1), paint.Box(chrome, 6, -1.1, 8, 1),
		paint.Box(steel, 6, -0.1, 7.2, 0.9), paint.Box(steel, 3.4, -1.2, 3.4, 2.1),
		paint.Box(paint.RGB(0xe0583c), 7.4, -0.2, 3.8, 1.6))},
	rules.Hunter: {Butt: -0.5, Muzzle: 18, Kick: 3, grip: 3.8, foregrip: 7.8, Art: paint.Outlined(outline,
		paint.Box(chrome, 5, -0.7, 13, 0.8), paint.Polygon(wood, -0.5, -0.5, 12, -0.2, 12, 0.7, 3.6, 1.1, -0.5, 2.1),
		paint.Box(steel, 5.6, -1.8, 1.4, 1.3), paint.Polygon(steel, 3.8, -2.5, 9.4, -2.9, 9.4, -1.2, 3.8, -1.5),
		paint.Box(paint.RGB(0xa8f0ff), 9, -2.7, 0.6, 1.3))},
	rules.Launcher: {Butt: -0.5, Muzzle: 13, Kick: 3.2, grip: 3.8, foregrip: 7.6, Art: paint.Outlined(outline,
		paint.Polygon(wood, -0.5, -0.4, 4.5, -0.8, 4.5, 1, -0.5, 2.2), paint.Box(steel, 3.8, -1.3, 2.4, 2.6),
		paint.Box(olive, 6, -1.6, 6.6, 3.1), paint.Box(brass, 10, -1.6, 0.8, 3.1), paint.Box(steel, 12, -1.9, 1, 3.7))},
	rules.Pistols: {Butt: 4.6, Muzzle: 12.8, Kick: 2, grip: 5.6, foregrip: 7.6, Art: paint.Outlined(outline,
		paint.Box(leather, 7, -0.8, 1.4, 2.6), paint.Box(steel, 7, -1.9, 5.8, 1.4),
		paint.Box(leather, 4.8, 0.8, 1.4, 2.6), paint.Box(chrome, 4.6, -0.2, 6, 1.4))},
	rules.Sniper: {Butt: -1, Muzzle: 21.5, Kick: 4, grip: 3.8, foregrip: 7.8, Art: paint.Outlined(outline,
		paint.Box(steel, 11, -0.6, 9, 0.9), paint.Box(chrome, 19, -1.1, 2.5, 1.9), paint.Box(steel, 12, 0.7, 4.5, 0.5),
		paint.Polygon(sand, -1, -0.9, 13, -0.9, 13, 0.6, 3.4, 1, 2.2, 2.2, -1, 2.2), paint.Box(steel, 5.6, 0.8, 2.2, 2.2),
		paint.Box(steel, 5.5, -1.8, 3, 1), paint.Polygon(leather, 3.2, -3, 8, -3, 10.6, -3.5, 10.6, -1.3, 3.2, -1.6),
		paint.Box(paint.RGB(0xff6a5a), 10.2, -3.3, 0.7, 1.8))},
	rules.Minigun: {
		Butt: 0.5, Muzzle: 18, Kick: 1, grip: 3, foregrip: 7.2, Art: minigun(chrome, steel), turned: minigun(steel, chrome),
	},
	rules.Sidearm: {Butt: 6, Muzzle: 11.6, Kick: 1.6, grip: 6.6, foregrip: 6.9, Art: paint.Outlined(outline,
		paint.Polygon(wood, 6.4, -0.2, 7.9, -0.2, 7.4, 2.4, 6, 2.4), paint.Box(steel, 6.4, -0.4, 4, 0.9),
		paint.Box(chrome, 6.2, -1.2, 5.4, 1.2))},
	rules.Knife: {Butt: 3.4, Muzzle: 13, Kick: -4.5, grip: 4.8, Art: paint.Outlined(outline,
		paint.Box(leather, 3.4, 0.6, 3, 1.3), paint.Polygon(chrome, 6.6, 0.3, 10.4, 0.3, 13, -0.2, 11, 2, 6.6, 2),
		paint.Polygon(paint.White, 6.6, 1.4, 10.8, 1.4, 13, -0.2, 11, 2, 6.6, 2), paint.Box(brass, 6, -0.3, 0.8, 3.1))},
}

func minigun(outer, inner color.NRGBA) *paint.Art {
	return paint.Outlined(outline,
		paint.Box(outer, 8, -1.5, 10, 0.9), paint.Box(inner, 8, -0.45, 10, 0.9), paint.Box(outer, 8, 0.6, 10, 0.9),
		paint.Box(leather, 11.5, -1.8, 1, 3.6), paint.Box(leather, 15.8, -1.8, 1.2, 3.6),
		paint.Box(olive, 3.8, 1.5, 4, 3.2), paint.Box(brass, 3.8, 2.6, 4, 0.7),
		paint.Polygon(steel, 0.5, -1, 2, -2.1, 8.6, -2.1, 8.6, 2, 0.5, 2), paint.Box(chrome, 2.6, -1.6, 5.2, 0.7))
}
