package rules_test

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/vr"
)

const ann, bob = 0, 1

// A form is a player's posture, from where they were placed and as they face.
type form struct {
	step, grip geom.Vec3
	blade      geom.Quat
}

// A routine gives a form for each second since it began.
type routine func(t float64) form

func yawed(angle float64) geom.Quat { return geom.AxisAngle(geom.V3(0, 1, 0), angle) }

// ramp goes from 0 to 1 between two times.
func ramp(t, from, to float64) float64 { return geom.Clamp((t-from)/(to-from), 0, 1) }

// pointing holds the blade level at the chest, turned to the left by an angle.
func pointing(angle float64) form { return form{grip: geom.V3(0, -0.4, -0.4), blade: yawed(angle)} }

// cut swings from right to left in 0.3 s, and is straight ahead halfway.
func cut(t float64) form { return pointing(math.Pi * (ramp(t, 0, 0.3) - 0.5)) }

// guard holds the blade upright: behind the player at 0, and in the way of a cut at 1.
func guard(raised float64) form {
	return form{grip: geom.V3(-0.3, -0.7, 0.4-0.7*raised), blade: geom.AxisAngle(geom.V3(1, 0, 0), math.Pi/2)}
}

func open(float64) form    { return guard(0) }
func guarded(float64) form { return guard(1) }

// A testMatch is a match whose players follow routines, and take no notice of corrections.
type testMatch struct {
	*ripostetest.Match[rules.World, rules.Input]
	*testing.T
	fencers []*fencer
}

type fencer struct {
	rig     vr.Rig
	routine routine
	began   time.Time
	body    vr.Body

	// What their screen has shown.
	hits    []rules.Hit
	parries []rules.Parry
	fouls   []rules.Foul
	felt    rules.ContactKind // the first thing that their own blade touched
}

func newTestMatch(t *testing.T, net string, settings rules.Settings) *testMatch {
	s := &testMatch{T: t, Match: ripostetest.NewMatch(t, rules.Game(), ripostetest.Players(2), ripostetest.Net(net),
		ripostetest.Setup(func(w *rules.World) error { return w.Open(settings) }))}
	s.follow(ann)
	s.follow(bob)
	return s
}

// newBout has Ann and Bob face each other in a round, a cut's length apart.
func newBout(t *testing.T, net string) *testMatch {
	s := newTestMatch(t, net, rules.Settings{Wins: 2, RoundTime: time.Minute})
	s.await(rules.Fighting)
	s.face(geom.Vec3{}, 1.2)
	return s
}

func (s *testMatch) follow(player int) {
	f := &fencer{routine: open}
	s.fencers = append(s.fencers, f)
	placements := 0
	s.OnFrame(player, func(v *riposte.View[rules.World]) {
		w, last := v.World, f.body
		if own := w.Poses.Mine(v.Me); own.Placements != placements {
			placements, f.rig = own.Placements, vr.Rig{Pos: rules.Level(own.Body.Head.Pos), Yaw: own.Body.Head.Yaw()}
		}
		now, body := f.routine(s.Now().Sub(f.began).Seconds()), vr.Standing(geom.Vec3{}, 0)
		body.Hands[vr.Right].Pose = vr.Pose{Pos: body.Head.Point(now.grip), Rot: now.blade}
		f.body = f.rig.Apply(vr.Rig{Pos: now.step}.Apply(body))
		w.Poses.Submit(v.Me, w.Poses.Now(), f.body)
		if other, ok := w.Poses.Drawn(s.ID(1 - player%2)); ok && f.felt == rules.Nothing {
			f.felt = rules.Touch(last, f.body, other.Body).Kind
		}
		f.hits, f.parries = collect(f.hits, &w.Hits), collect(f.parries, &w.Parries)
		f.fouls = collect(f.fouls, &w.Fouls)
	})
}

func collect[T any](list []T, events *riposte.Events[T]) []T {
	for _, e := range events.All() {
		list = append(list, e)
	}
	return list
}

// face places Ann and Bob on either side of a point, along z.
func (s *testMatch) face(middle geom.Vec3, distance float64) {
	half := geom.V3(0, 0, distance/2)
	s.World().Poses.Place(s.ID(ann), middle.Add(half), 0)
	s.World().Poses.Place(s.ID(bob), middle.Sub(half), math.Pi)
	s.Match.Run(time.Second)
}

// play lets Ann and Bob take up the first forms of their routines, forgets what came before, and plays them.
func (s *testMatch) play(d time.Duration, routines ...routine) {
	for i, r := range routines {
		s.fencers[i].routine = func(float64) form { return r(0) }
	}
	s.Match.Run(time.Second)
	for i, r := range routines {
		f := s.fencers[i]
		*f = fencer{rig: f.rig, body: f.body, routine: r, began: s.Now()}
	}
	s.Match.Run(d)
}

func (s *testMatch) await(phase rules.Phase) {
	s.Helper()
	s.RunUntil(20*time.Second, func() bool { return s.World().Round.Get().Phase == phase })
}

func (s *testMatch) fighter(player int) rules.Fighter {
	f, _ := s.World().Fighters.Get(s.ID(player))
	return f
}

func (s *testMatch) setHealth(player, health int) {
	s.World().Fighters.Edit(s.ID(player)).Health = health
}

// expect checks how many hits and parries both screens have shown.
func (s *testMatch) expect(hits, parries int) {
	s.Helper()
	for i, f := range s.fencers {
		if len(f.hits) != hits || len(f.parries) != parries {
			s.Fatalf("player %d saw hits %+v and parries %+v, want %d and %d", i, f.hits, f.parries, hits, parries)
		}
	}
}
