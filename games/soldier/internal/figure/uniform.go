// Package figure draws a soldier: a skeleton that is posed from the rules' state while they live and falls as a ragdoll
// when they die, and the uniform and weapon that hang on it. Lengths are map units, and times are ticks.
package figure

import (
	"image/color"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// outline is the width of the dark line that sets a soldier off from any background.
const outline = 0.42

// Neighbouring seats get hues that are far apart.
var hues = [...]uint32{
	0xff5a4d, 0x45b5ff, 0xffd23f, 0x62e06a, 0xd77bff, 0xff9a36, 0x3fe6d0, 0xff86bd,
	0xc3ec4a, 0x8f9bff, 0xf2efe6, 0xd9a66c, 0xa6e3ff, 0xff4f9e, 0x8fd6a4, 0xffc2a1,
}

var skins = [...]uint32{0xf2c29b, 0xc98f62, 0x8d5c3c, 0xe3ab7f, 0xa9734a}

// TeamColor returns the colour of a team's uniforms and flag.
func TeamColor(team rules.Team) color.NRGBA {
	return paint.RGB([...]uint32{rules.NoTeam: 0xf2efe6, rules.Red: 0xff5a4d, rules.Blue: 0x45a8ff}[team])
}

// Color returns the colour of a player's uniform and name: their team's, or else their own.
func Color(id riposte.PlayerID, team rules.Team) color.NRGBA {
	if team != rules.NoTeam {
		return TeamColor(team)
	}
	return paint.RGB(hues[uint(id.Seat())%uint(len(hues))])
}

// Uniform is the art for one player's body. The head is drawn upright and facing right. Every other part runs along
// the x axis from the joint that it hangs on, with its back toward +y.
type Uniform struct {
	// Aura is a glow in the colour of the cloth, which sets the living off from a busy background.
	Aura *paint.Art

	head, torso *paint.Art
	near, far   limbs
}

type limbs struct{ thigh, shin, upperArm, forearm *paint.Art }

// newUniform dresses a player. Once the colours run out, they come round again with a dark helmet.
func newUniform(id riposte.PlayerID, team rules.Team) *Uniform {
	seat := uint(id.Seat())
	cloth, skin := Color(id, team), paint.RGB(skins[seat%uint(len(skins))])
	helmet := cloth
	if team == rules.NoTeam && seat >= uint(len(hues)) {
		helmet = steel
	}
	return &Uniform{
		Aura: paint.Glow(paint.Mix(cloth, paint.White, 0.5), cloth),
		head: headArt(helmet, skin), torso: torsoArt(cloth),
		near: limbArt(cloth, skin, 0), far: limbArt(cloth, skin, 0.3),
	}
}

// Silhouette returns a uniform with some share of a colour mixed into all of it.
func Silhouette(c color.NRGBA, share float64) *Uniform {
	u := newUniform(0, rules.Blue)
	for _, part := range []**paint.Art{
		&u.head, &u.torso, &u.near.thigh, &u.near.shin, &u.near.upperArm, &u.near.forearm,
	} {
		*part = (*part).Tinted(c, share)
	}
	u.far = u.near
	return u
}

func darker(c color.NRGBA, by float64) color.NRGBA { return paint.Mix(c, paint.Ink, by) }

func headArt(helmet, skin color.NRGBA) *paint.Art {
	return paint.Outlined(outline,
		paint.Oval(skin, 0.2, 0.3, 2.5, 2.6),
		paint.Polygon(darker(helmet, 0.45), -3, -0.6, -0.4, -0.6, -0.7, 1.3, -2.9, 1.7),
		paint.Box(paint.Ink, -0.4, -0.7, 3.3, 1.5),
		paint.Box(paint.RGB(0xa8f0ff), 1, -0.35, 1.7, 0.8),
		paint.Dome(helmet, 0, -0.6, 3.2, 3.1),
		paint.Box(darker(helmet, 0.25), -3.3, -1.2, 7.1, 0.75),
		paint.Oval(paint.Mix(helmet, paint.White, 0.55), 0.7, -2.6, 1.2, 0.5),
	)
}

func torsoArt(cloth color.NRGBA) *paint.Art {
	return paint.Outlined(outline,
		paint.Polygon(paint.RGB(0x9aa3b8), 0.8, 2, 0, 3, 0.8, 4.7, 5.4, 4.7, 5.4, 2),
		paint.Box(paint.RGB(0xffb040), 2, 2, 0.9, 2.7),
		paint.Polygon(steel, 5.4, 2.8, 5.4, 4.2, 7, 4.7, 7, 2.4),
		paint.Polygon(cloth, 0, -1.2, 1.4, -2.6, 3.6, -2.5, 7.2, -1.9, 7.2, 2, 1, 2.4, 0, 1.4),
		paint.Box(darker(cloth, 0.3), 0.6, 1.1, 5, 1.1),
		paint.Polygon(paint.Mix(cloth, paint.White, 0.35), 0.5, -1.3, 1.5, -2.3, 3.2, -2.2, 3, -1.2),
		paint.Box(leather, 5.3, -2.3, 1.2, 4.5), paint.Box(brass, 5.5, -2.3, 0.8, 0.9),
		paint.Box(darker(olive, 0.2), 5.2, -0.4, 2, 1.6),
	)
}

func limbArt(cloth, skin color.NRGBA, shadow float64) limbs {
	trousers, sleeve := darker(darker(cloth, 0.22), shadow), darker(paint.Mix(cloth, paint.White, 0.15), shadow)
	const sole = legBone + 0.7
	return limbs{
		thigh: paint.Outlined(outline, paint.Limb(trousers, legBone, 1.7, 1.3)),
		shin: paint.Outlined(outline, paint.Limb(trousers, legBone-1.5, 1.3, 1.05),
			paint.Oval(darker(steel, shadow), 0.1, -0.5, 1.2, 1),
			paint.Polygon(darker(leather, shadow), 2.6, 1.2, 2.6, -1.2, sole-1.6, -1.2, sole-1, -2.7, sole, -2.8, sole, 1.3)),
		upperArm: paint.Outlined(outline, paint.Limb(sleeve, armBone, 1.3, 1)),
		forearm: paint.Outlined(outline, paint.Limb(sleeve, armBone-1.2, 0.95, 0.85),
			paint.Oval(darker(skin, shadow), armBone, 0, 1.05, 0.95)),
	}
}

// Wardrobe keeps uniforms, since each new one is rasterised anew. It holds at most one for each seat and team.
// The zero value is ready.
type Wardrobe struct{ uniforms map[peg]*Uniform }

type peg struct {
	seat int
	team rules.Team
}

// Uniform returns a player's uniform.
func (w *Wardrobe) Uniform(id riposte.PlayerID, team rules.Team) *Uniform {
	if w.uniforms == nil {
		w.uniforms = map[peg]*Uniform{}
	}
	key := peg{id.Seat(), team}
	if w.uniforms[key] == nil {
		w.uniforms[key] = newUniform(id, team)
	}
	return w.uniforms[key]
}
