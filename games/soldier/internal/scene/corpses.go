package scene

import (
	"cmp"
	"slices"

	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
)

// A corpse lies for corpseTicks, and fades out in the last fadeTicks of them.
const corpseTicks, fadeTicks = 5 * rules.TickRate, 40

type corpse struct {
	uniform *figure.Uniform
	ragdoll *figure.Ragdoll
	pose    figure.Pose
	left    float64 // ticks
}

// fell leaves a body for a dead soldier, unless they were never seen alive.
func (s *Scene) fell(a *actor) {
	if a.corpse == nil && a.posed {
		ragdoll := figure.NewRagdoll(a.pose, cmp.Or(a.push, a.before.Vel))
		a.corpse = &corpse{uniform: a.uniform, ragdoll: ragdoll, left: corpseTicks}
		s.corpses = append(s.corpses, a.corpse)
		s.mixer.PlayAt(sound.Death, a.state.Pos)
	}
}

func (s *Scene) animateCorpses() {
	for _, c := range s.corpses {
		c.pose, c.left = c.ragdoll.Advance(s.arena, s.ticks), c.left-s.ticks
	}
	s.corpses = slices.DeleteFunc(s.corpses, func(c *corpse) bool { return c.left <= 0 })
}

func (s *Scene) drawCorpses() {
	for _, c := range s.corpses {
		if s.camera.sees(c.pose.Centre()) {
			c.pose.Draw(s.pen, s.camera.Matrix, c.uniform, c.left/fadeTicks)
		}
	}
}
