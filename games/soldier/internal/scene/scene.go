// Package scene is Soldier Fight's front end, whatever the screen: it reads the controls and draws each frame.
//
//	s := scene.New(backend)
//	for {
//		view := client.Frame(s.Input(keys, pointer))
//		s.Draw(view, link)
//	}
package scene

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/controls"
	"github.com/riposte-net/riposte/games/soldier/internal/figure"
	"github.com/riposte-net/riposte/games/soldier/internal/hud"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/particle"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/scenery"
	"github.com/riposte-net/riposte/geom"
)

// longestFrame is the most ticks that one frame animates, so that a tab that was hidden does not simulate its absence.
const longestFrame = 8

type view = riposte.View[rules.World]

// Scene holds all that the screen shows and the world does not: the camera, animations, bodies and smoke.
// It has no clock, and takes the time from the views.
type Scene struct {
	pen    *paint.Pen
	hud    hud.HUD
	camera camera

	reader   controls.Reader
	intent   controls.Intent
	pointer  geom.Vec2
	shoulder geom.Vec2 // the player's own, on the screen

	tick       riposte.Tick
	now, ticks float64 // the moment drawn, and how far it is past the last

	arena     *arena.Map
	scenery   *scenery.Scenery
	actors    map[riposte.PlayerID]*actor
	uniforms  map[riposte.PlayerID]*figure.Uniform // outlast actors, since each is rasterised anew
	corpses   []*corpse
	particles *particle.System
	landed    map[riposte.ID]bool // bullets whose impact has been shown
}

// New returns a scene that draws on a back end.
func New(b paint.Backend) *Scene {
	return &Scene{
		pen: paint.NewPen(b), particles: particle.NewSystem(),
		actors: map[riposte.PlayerID]*actor{}, landed: map[riposte.ID]bool{},
		uniforms: map[riposte.PlayerID]*figure.Uniform{},
	}
}

// Input returns what the player is doing, given the pointer in the screen's pixels. Call it once before each frame.
func (s *Scene) Input(keys controls.Keys, pointer geom.Vec2) rules.Input {
	s.pointer = pointer
	s.intent = s.reader.Read(keys, pointer.Sub(s.shoulder).Angle(), s.tick)
	return s.intent.Input
}

// OnScreen returns the pixel at which the last frame drew a point of the map.
func (s *Scene) OnScreen(p geom.Vec2) geom.Vec2 { return s.camera.Apply(p) }

// Draw draws a frame. It must see every view, since each event is in only one.
func (s *Scene) Draw(v *riposte.View[rules.World], link hud.Link) {
	m := v.World.Map.Get()
	if m == nil || s.pen.Size().X < 1 || s.pen.Size().Y < 1 {
		return
	}
	s.tick, s.now, s.ticks = v.Tick, v.Now, geom.Clamp(v.Now-s.now, 0, longestFrame)
	if s.arena == nil || s.arena.Digest != m.Digest {
		s.enter(m)
	}
	s.particles.Advance(s.ticks)
	s.animateActors(v)
	s.showEvents(v)
	s.animateCorpses()
	s.follow(v)

	s.scenery.Draw(s.pen, s.camera.Matrix)
	s.drawCorpses()
	s.drawActors(v)
	s.drawBullets(v)
	s.drawGrenades(v)
	s.particles.Draw(s.pen, s.camera.Matrix)
	s.hud.Draw(s.pen, hud.Frame{
		View: v, Ticks: s.ticks, Camera: s.camera.Matrix, Pointer: s.pointer, Intent: s.intent, Link: link,
	})
	s.pen.EndFrame()
}

func (s *Scene) enter(m *arena.Map) {
	if s.scenery != nil {
		s.scenery.Release()
	}
	s.arena, s.scenery, s.corpses, s.camera = m, scenery.New(m), nil, camera{}
	s.particles.Clear()
	clear(s.actors)
}

// follow points the camera at the player, or at their body while they are dead.
func (s *Scene) follow(v *view) {
	subject := s.arena.Min.Lerp(s.arena.Max, 0.5)
	me := s.actors[v.Me]
	if me != nil {
		subject = me.state.Eye()
		if !me.state.Alive() && me.corpse != nil {
			subject = within(me.corpse.pose.Centre(), subject, geom.V2(rules.CorpseReach, rules.CorpseReach))
		}
	}
	s.camera.follow(s.arena, subject, s.pointer, s.pen.Size(), s.ticks)
	if me != nil {
		s.shoulder = s.OnScreen(me.state.Shoulder())
	}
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
