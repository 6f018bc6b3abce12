package scene

import (
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/geom"
)

// GhostColor is the colour of [Options.Ghosts].
var GhostColor = paint.RGB(0x8cfff0)

var (
	spectre = figure.Silhouette(GhostColor, 0.6)
	bead    = paint.Sketch(paint.Oval(GhostColor, 0, 0, 0.7, 0.7))
)

// drawGhosts shows the authority's last word of each soldier, joined by dots to where the screen has them.
func (s *Scene) drawGhosts(v *view) {
	const beadGap, mostBeads = 5, 10
	for id := range v.World.Soldiers.All() {
		a := s.actors[id]
		latest, known := v.World.Soldiers.Latest(id)
		if !known || !latest.Alive() || !s.camera.sees(latest.Pos) {
			continue
		}
		pose := a.ghost.Advance(&latest, s.arena, s.ticks)
		pose = pose.Disarmed()
		pose.Draw(s.pen, s.camera.Matrix, spectre, 0.7)
		if latest.Life != a.state.Life {
			continue
		}
		from, to := latest.Chest(), a.state.Chest()
		beads := geom.Clamp(from.Dist(to)/beadGap, 0, mostBeads)
		for i := 1.0; i < beads; i++ {
			s.pen.Art(bead, s.camera.At(from.Lerp(to, i/beads)), 0.8)
		}
	}
}
