// Package scene shows the world of Soldier Fight and makes its sounds, on any screen and speaker. It draws no text.
package scene

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/particle"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/scenery"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/geom"
)

// longestFrame is the most ticks that one frame animates, so that a tab that was hidden does not simulate its absence.
const longestFrame = 8

type view = riposte.View[rules.World]

// Scene holds all that the screen shows and the world does not: the camera, animations, bodies and smoke.
// It has no clock, and takes the time from the views.
type Scene struct {
	pen      *paint.Pen
	mixer    *sound.Mixer
	camera   camera
	backdrop scenery.Backdrop

	now, ticks float64 // the moment drawn, and how far it is past the last

	arena     *arena.Map
	scenery   *scenery.Scenery
	actors    map[riposte.PlayerID]*actor
	uniforms  map[riposte.PlayerID]*figure.Uniform // outlast actors, since each is rasterised anew
	corpses   []*corpse
	particles *particle.System
	landed    map[riposte.ID]bool // bullets whose impact has been shown
}

// Options is how a frame looks at the world.
type Options struct {
	// Lean is where the player aims, from -1 to 1 across the screen on each axis. The view moves that way.
	Lean geom.Vec2
	// Follow is whom the camera follows, if not the player.
	Follow riposte.PlayerID
	// Ghosts outlines each soldier where the authority last said that they were.
	Ghosts bool
	// NoPrediction is that of the client's [riposte.Drawing].
	NoPrediction bool
}

// New returns a scene that draws with a pen and sounds through a mixer.
func New(pen *paint.Pen, mixer *sound.Mixer) *Scene {
	return &Scene{
		pen: pen, mixer: mixer, particles: particle.NewSystem(),
		actors: map[riposte.PlayerID]*actor{}, landed: map[riposte.ID]bool{},
		uniforms: map[riposte.PlayerID]*figure.Uniform{},
	}
}

// Camera returns the matrix that took the map to the screen in the last frame.
func (s *Scene) Camera() paint.Matrix { return s.camera.Matrix }

// Ticks returns the length of the last frame.
func (s *Scene) Ticks() float64 { return s.ticks }

// DrawBackdrop covers the screen with a landscape, which has drifted for some ticks since the last frame.
func (s *Scene) DrawBackdrop(ticks float64) {
	s.backdrop.Draw(s.pen, min(ticks, longestFrame))
	s.mixer.EndFrame(geom.Vec2{})
}

// OnScreen returns the pixel at which the last frame drew a point of the map.
func (s *Scene) OnScreen(p geom.Vec2) geom.Vec2 { return s.camera.Apply(p) }

// Draw draws a frame. It must see every view, since each event is in only one.
func (s *Scene) Draw(v *riposte.View[rules.World], o Options) {
	m := v.World.Map.Get()
	if m == nil || s.pen.Size().X < 1 || s.pen.Size().Y < 1 {
		return
	}
	s.now, s.ticks = v.Now, geom.Clamp(v.Now-s.now, 0, longestFrame)
	if s.arena == nil || s.arena.Digest != m.Digest {
		s.enter(m)
	}
	s.particles.Advance(s.ticks)
	s.animateActors(v)
	s.showEvents(v)
	s.animateCorpses()
	s.follow(v, o)

	s.scenery.Draw(s.pen, s.camera.Matrix)
	s.drawCorpses()
	s.drawActors(v)
	s.drawBullets(v)
	s.drawGrenades(v)
	s.particles.Draw(s.pen, s.camera.Matrix)
	s.mixer.EndFrame(s.camera.centre)
}

func (s *Scene) enter(m *arena.Map) {
	if s.scenery != nil {
		s.scenery.Release()
	}
	s.arena, s.scenery, s.corpses, s.camera = m, scenery.New(m), nil, camera{}
	s.backdrop.Release()
	s.particles.Clear()
	clear(s.actors)
}

// follow points the camera at the player, or at their body while they are dead.
func (s *Scene) follow(v *view, o Options) {
	subject := s.arena.Min.Lerp(s.arena.Max, 0.5)
	me := s.actors[v.Me]
	if me != nil {
		subject = me.state.Eye()
		if !me.state.Alive() && me.corpse != nil {
			subject = within(me.corpse.pose.Centre(), subject, geom.V2(rules.CorpseReach, rules.CorpseReach))
		}
	}
	s.camera.follow(s.arena, subject, o.Lean, s.pen.Size(), s.ticks)
}

func (s *Scene) showEvents(v *view) {
	for _, hit := range v.World.Hits.All() {
		if !s.camera.sees(hit.Pos) {
			continue
		}
		spray := geom.V2(0, -1)
		if shooter, known := v.World.Soldiers.Get(hit.Shooter); known {
			spray = hit.Pos.Sub(shooter.Pos).Unit()
		}
		s.particles.Wound(hit.Pos, spray, float64(hit.Damage)/rules.MaxHealth)
	}
	for _, blast := range v.World.Blasts.All() {
		if s.camera.sees(blast.Pos) {
			s.particles.Explosion(blast.Pos, blast.Radius())
			s.camera.jolt(blast.Pos)
		}
	}
	for _, kill := range v.World.Kills.All() {
		if a := s.actors[kill.Victim]; a != nil && s.fell(a) != nil {
			a.corpse.ragdoll.Throw(kill.Push)
		}
	}
}

// momentOf returns the time at which a player's soldier and projectiles are drawn.
func momentOf(v *view, owner riposte.PlayerID) float64 {
	if owner == v.Me {
		return v.Now
	}
	return v.Remote
}
