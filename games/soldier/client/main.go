//go:build js && wasm

// Command client is Soldier Fight in a browser. The server builds it to WebAssembly and serves it with the page.
package main

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/paint"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/games/soldier/internal/scene"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/web/page"
)

func main() {
	match, keys, screen := page.Join(rules.Game()), page.NewControls(), newCanvas(page.Canvas())
	pen := paint.NewPen(screen)
	s := scene.New(pen, sound.NewMixer(nil))
	frames := 0
	match.Probe(func(v *riposte.View[rules.World]) map[string]any { return report(v, s, frames) })
	match.Run(
		func() rules.Input { return rules.Input{Aim: geom.V2(keys.Pointer()).Angle()} },
		func(v *riposte.View[rules.World]) {
			screen.beginFrame()
			s.Draw(v, scene.Options{})
			pen.EndFrame()
			frames++
		},
	)
}

// report says what the last frame showed, for tests and the browser's console.
func report(v *riposte.View[rules.World], s *scene.Scene, frames int) map[string]any {
	soldiers := map[string]any{}
	for p := range v.Players() {
		soldier, present := v.World.Soldiers.Get(p.ID)
		if !present {
			continue
		}
		score, _ := v.World.Scores.Get(p.ID)
		chest := s.OnScreen(soldier.Chest())
		soldiers[p.Name] = map[string]any{
			"x": soldier.Pos.X, "y": soldier.Pos.Y, "screenX": chest.X, "screenY": chest.Y, "grounded": soldier.Grounded,
			"health": soldier.Health, "fired": float64(soldier.Fired), "kills": score.Kills, "deaths": score.Deaths,
		}
	}
	return map[string]any{"frames": frames, "soldiers": soldiers}
}
