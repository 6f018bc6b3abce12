package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

func init() {
	register[sinesBench]("sines", "500 objects that move on sine waves, in kB/s with all headers.")
}

const sineObjects, sineRate = 500, 20

type sinesBench struct {
	Duration time.Duration `default:"60s" range:"1s,1h" help:"Virtual time from the client's first frame."`
}

type sinesReport struct {
	Y   float64 `json:"y"`
	XYZ float64 `json:"xyz"`
}

type body struct{ Pos geom.Vec3 }

func (b *body) Describe(f *riposte.Fields) { riposte.Vec3(f, &b.Pos, -1000, 1000, 0.001).Lerp() }

type sineWorld struct{ Bodies riposte.Table[body] }

type wave struct {
	id           riposte.ID
	centre, sway geom.Vec3
	speed        float64
}

func (w wave) at(tick float64) geom.Vec3 {
	return w.centre.Add(w.sway.Scale(math.Sin(w.speed * tick / sineRate)))
}

func (b *sinesBench) measure(ctx context.Context) (report, error) {
	chance := rand.New(rand.NewPCG(1, 1))
	between := func(lo, hi float64) float64 { return lo + (hi-lo)*chance.Float64() }
	cube := func(size float64) geom.Vec3 {
		return geom.V3(between(-1, 1), between(-1, 1), between(-1, 1)).Scale(size)
	}
	y, errY := b.scene(ctx, func() wave {
		return wave{centre: cube(100), sway: geom.V3(0, between(0.5, 1), 0), speed: between(0.5, 1)}
	})
	xyz, errXYZ := b.scene(ctx, func() wave { return wave{centre: cube(100), sway: cube(50), speed: between(0.5, 1)} })
	return &sinesReport{y, xyz}, errors.Join(errY, errXYZ)
}

// scene returns the kilobytes a second that the client is sent: the untrained start, the models and every header.
func (b *sinesBench) scene(ctx context.Context, next func() wave) (float64, error) {
	waves := make([]wave, sineObjects)
	var wrong error
	game := &riposte.Game[sineWorld, struct{}]{
		Name: "sines", TickRate: sineRate,
		Step: func(s *riposte.Sim[sineWorld, struct{}]) {
			for i := range waves {
				if waves[i].id == 0 {
					waves[i] = next()
					waves[i].id = s.World.Bodies.Spawn(body{})
				}
				s.World.Bodies.Edit(waves[i].id).Pos = waves[i].at(float64(s.Tick))
			}
		},
		// The bot only checks that every object is drawn between its true places at the last tick and the next.
		Bot: func(v *riposte.View[sineWorld]) (_ struct{}) {
			tick := math.Floor(v.Remote)
			for _, w := range waves {
				got, _ := v.World.Bodies.Get(w.id)
				if want := w.at(tick).Lerp(w.at(tick+1), v.Remote-tick); got.Pos.Dist(want) > 0.002 && wrong == nil {
					wrong = fmt.Errorf("at tick %.2f an object is drawn at %v, not %v", v.Remote, got.Pos, want)
				}
			}
			return
		},
	}
	figures, err := ripostetest.Simulate(ctx, game, ripostetest.SimConfig[sineWorld, struct{}]{
		Players: 1, Duration: b.Duration, Seed: 1,
		Progress: func(done time.Duration) {
			if done+time.Second > b.Duration {
				game.Bot = func(*riposte.View[sineWorld]) (_ struct{}) { return } // the world is about to be held still
			}
		},
	})
	if err == nil && !figures.Converged {
		err = errors.New(figures.Divergence)
	}
	return figures.DownBytesPerSecond / 1000, errors.Join(err, wrong)
}

func (r *sinesReport) table(w io.Writer) {
	fmt.Fprintf(w, "y\t%.2f kB/s\nxyz\t%.2f kB/s\n", r.Y, r.XYZ)
}
