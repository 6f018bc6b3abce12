package hud

import (
	"image/color"
	"math"
	"strconv"

	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

// The panels in the bottom corners.
const panelWidth, panelHeight = 250, 62

func healthColor(share float64) color.NRGBA {
	switch {
	case share > 0.6:
		return green
	case share > 0.3:
		return gold
	}
	return red
}

func fuelShare(f *Frame, me *rules.Soldier) float64 {
	return me.Fuel / max(rules.FuelCapacity(f.World.Map.Get()), 1)
}

// reloadShare is how much of a reload is done.
func reloadShare(f *Frame, me *rules.Soldier) float64 {
	return 1 - (float64(me.Reloaded)-f.Now)/float64(rules.Weapons[me.Weapon].Reload)
}

func (h *HUD) drawVitals(s sheet, f *Frame, me *rules.Soldier) {
	const barWidth = 134
	x, y := float64(margin), s.h-margin-panelHeight
	health := float64(me.Health) / rules.MaxHealth
	h.lostHealth = max(health, h.lostHealth-f.Ticks/100)

	s.box(x, y, panelWidth, panelHeight, glass)
	s.box(x, y, 3, panelHeight, figure.Color(f.Me))
	s.text("HEALTH", x+10, y+21, 11, dim, paint.Left)
	s.bar(x+64, y+13, barWidth, 16, h.lostHealth, bright, groove)
	s.box(x+64, y+13, barWidth*health, 16, healthColor(health))
	s.text(strconv.Itoa(me.Health), x+panelWidth-6, y+21, 18, bright, paint.Right)
	s.text("JETS", x+10, y+44, 11, dim, paint.Left)
	s.bar(x+64, y+40, barWidth, 8, fuelShare(f, me), blue, groove)
}

func drawWeapons(s sheet, f *Frame, me *rules.Soldier) {
	x, y := s.w-margin-panelWidth, s.h-margin-panelHeight
	weapon, ammo := &rules.Weapons[me.Weapon], me.Ammo[me.Weapon]

	s.box(x, y, panelWidth, panelHeight, glass)
	s.text(weapon.Name, x+10, y+22, 18, bright, paint.Left)
	if share := float64(ammo) / float64(weapon.Ammo); me.Reloaded == 0 {
		width := s.text("/ "+strconv.Itoa(weapon.Ammo), x+186, y+24, 13, dim, paint.Right)
		s.text(strconv.Itoa(ammo), x+186-width, y+21, 22, bright, paint.Right)
		s.bar(x+12, y+40, 172, 8, share, gold, groove)
	} else {
		s.text("reloading", x+186, y+24, 13, gold, paint.Right)
		s.bar(x+12, y+40, 172, 8, reloadShare(f, me), dim, groove)
	}
	for i := range rules.MaxGrenades {
		opacity := 0.2
		if i < me.Grenades {
			opacity = 1
		}
		s.gun(&grenade, x+208+float64(i)*23, y+36, 4.6, opacity)
	}
	drawRack(s, me.Weapon)
}

// drawRack shows which key draws which weapon.
func drawRack(s sheet, held rules.WeaponID) {
	const width, height, gap = 60, 36, 3
	x, y := (s.w-float64(len(figure.Guns))*(width+gap))/2, s.h-margin-height
	for i := range figure.Guns {
		number, opacity := dim, 0.75
		s.box(x, y, width, height, glass)
		if i == int(held) {
			number, opacity = gold, 1
			s.box(x, y, width, height, groove)
			s.box(x, y+height-2, width, 2, gold)
		}
		s.gun(&figure.Guns[i], x+width/2+2, y+height/2+2, 2.6, opacity)
		s.text(strconv.Itoa(i+1), x+2, y+9, 11, number, paint.Left)
		x += width + gap
	}
}

// drawLink reads the link once a second, since a number that changes every frame cannot be read.
func (h *HUD) drawLink(s sheet, link Link) {
	if h.clock-h.linkRead >= second || link.Kind != h.link.Kind {
		h.link, h.linkRead = link, h.clock
	}
	ping := int(h.link.Ping.Milliseconds())
	line := []phrase{
		{text: strconv.Itoa(ping) + " ms", color: healthColor(1 - float64(ping)/300)},
		{text: h.link.Kind, color: dim},
	}
	s.box(margin, margin, s.lineWidth(line, 13)+16, 24, glass)
	s.line(line, margin+8, margin+12, 13, paint.Left, 1)
}

// drawClock shows the time left, between the player's kills and the best of anyone else.
func drawClock(s sheet, f *Frame) {
	round, mine, best := f.World.Round.Get(), 0, 0
	for id, score := range f.World.Scores.All() {
		if id == f.Me {
			mine = score.Kills
		} else {
			best = max(best, score.Kills)
		}
	}
	left, x := secondsUntil(f, float64(round.Ends)), s.w/2
	s.box(x-100, margin, 200, 44, glass)
	s.text(strconv.Itoa(left/60)+":"+strconv.Itoa(100 + left%60)[1:], x, margin+16, 20, bright, paint.Centre)
	s.text("FIRST TO "+strconv.Itoa(round.ScoreLimit), x, margin+35, 10, dim, paint.Centre)
	s.text(strconv.Itoa(mine), x-70, margin+16, 20, figure.Color(f.Me), paint.Centre)
	s.text("YOU", x-70, margin+35, 10, dim, paint.Centre)
	s.text(strconv.Itoa(best), x+70, margin+16, 20, bright, paint.Centre)
	s.text("RIVAL", x+70, margin+35, 10, dim, paint.Centre)
}

func secondsUntil(f *Frame, tick float64) int { return int(math.Ceil(max(tick-f.Now, 0) / second)) }
