package hud

import (
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/scene"
	"github.com/riposte-net/riposte/games/soldier/internal/widget"
	"github.com/riposte-net/riposte/geom"
)

var (
	chevron = paint.Outlined(1, paint.Polygon(widget.Bright, -6, -4, 6, -4, 0, 3))
	noise   = arrow(widget.Red)
	pointer = arrow(widget.Bright)
)

func arrow(c color.NRGBA) *paint.Art {
	return paint.Outlined(1, paint.Polygon(c, -6, -8, 6, 0, -6, 8, -3, 0))
}

// drawTags puts an arrow over the player, and a name over everyone else, with their health once they are hurt.
func drawTags(s *widget.Sheet, f *Frame) {
	screen := widget.R(0, 0, s.W, s.H).Inset(-80)
	for id, soldier := range f.World.Soldiers.All() {
		at := f.onSheet(s, soldier.Pos.Sub(geom.V2(0, soldier.Height()+7)))
		switch {
		case !soldier.Alive() || !screen.Has(at):
		case id == f.Me:
			s.Art(chevron, s.At(at.X, at.Y-4), 0.9)
		default:
			tag := name(f, id)
			s.Text(tag.Text, at.X, at.Y-10, 12, tag.Color, paint.Centre)
			if health := float64(soldier.Health) / rules.MaxHealth; health < 1 {
				s.Box(widget.R(at.X-15, at.Y-2, 30, 5), widget.Glass)
				s.Box(widget.R(at.X-14, at.Y-1, 28*health, 3), healthColor(health))
			}
		}
	}
}

// drawGhostTag names the player's own ghost, while it trails far enough behind to be told from them.
func drawGhostTag(s *widget.Sheet, f *Frame) {
	me, _ := f.World.Soldiers.Get(f.Me)
	if ghost, known := f.World.Soldiers.Latest(f.Me); f.Ghosts && known && ghost.Alive() && me.Alive() {
		at, ink := f.onSheet(s, ghost.Pos), paint.Fade(scene.GhostColor, ghost.Pos.Dist(me.Pos)/8-0.5)
		s.Text("you, on the server", at.X, at.Y+14, 12, ink, paint.Centre)
	}
}

// toEdge returns where to point at a place on the map, some way in from the edge, and whether it is out of view.
func toEdge(s *widget.Sheet, f *Frame, place, inset geom.Vec2) (at geom.Vec2, angle float64, beyond bool) {
	open, p := widget.R(f.Left, 0, s.W-f.Left, s.H), f.onSheet(s, place)
	to := p.Sub(open.Centre())
	share := min((open.W/2-inset.X)/math.Abs(to.X), (open.H/2-inset.Y)/math.Abs(to.Y))
	return open.Centre().Add(to.Scale(share)), to.Angle(), !open.Has(p)
}

// drawNoises points from the edge of the screen at enemies who are heard beyond it, more faintly the farther they are.
func drawNoises(s *widget.Sheet, f *Frame) {
	me, playing := f.World.Soldiers.Get(f.Me)
	for id, soldier := range f.World.Soldiers.All() {
		at, angle, beyond := toEdge(s, f, soldier.Chest(), geom.V2(8, 8))
		nearness := 1 - soldier.Pos.Dist(me.Eye())/rules.Earshot
		if playing && id != f.Me && beyond && nearness > 0 && soldier.Opposes(me) && soldier.Loud(riposte.Tick(f.Remote)) {
			s.Art(noise, s.At(at.X, at.Y).Turned(angle), min(0.25+nearness, 1))
		}
	}
}

// drawFlagPointers shows the way to each flag that is off the screen, unless its carrier is out of sight.
func drawFlagPointers(s *widget.Sheet, f *Frame) {
	for _, flag := range f.World.Flags.All() {
		if flag.Carrier != 0 {
			carrier, seen := f.World.Soldiers.Get(flag.Carrier)
			flag.Pos = carrier.Pos
			if !seen {
				continue
			}
		}
		if at, angle, beyond := toEdge(s, f, flag.Pos, geom.V2(44, 160)); beyond {
			s.Plate(widget.R(at.X-17, at.Y-17, 34, 34), widget.Glass)
			s.Art(figure.FlagIcon(flag.Team), s.At(at.X, at.Y).Scaled(2, 2), 1)
			s.Art(pointer, s.At(at.X, at.Y).Turned(angle).At(geom.V2(28, 0)), 1)
		}
	}
}

// wound is the damage that the player has lately done to someone, which rises from where it landed.
type wound struct {
	rules.Hit
	pulse
}

const woundTicks = 45

func (h *HUD) markHit(hit rules.Hit) {
	h.hit, h.head = h.lasting(14), hit.Head
	if i := slices.IndexFunc(h.wounds, func(w wound) bool { return w.Victim == hit.Victim }); i >= 0 {
		hit.Damage += h.wounds[i].Damage
		h.wounds = slices.Delete(h.wounds, i, i+1)
	}
	h.wounds = append(h.wounds, wound{hit, h.lasting(woundTicks)})
}

func (h *HUD) drawWounds(s *widget.Sheet, f *Frame) {
	h.wounds = slices.DeleteFunc(h.wounds, func(w wound) bool { return w.strength(h.clock, 1) == 0 })
	for _, w := range h.wounds {
		at, left := f.onSheet(s, w.Pos), w.strength(h.clock, woundTicks)
		ink := paint.Fade(hitColor(w.Head), 3*left)
		s.Text(strconv.Itoa(w.Damage), at.X+24, at.Y-40+24*left*left, 17, ink, paint.Centre)
	}
}
