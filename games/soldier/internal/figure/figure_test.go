package figure

import (
	"math"
	"testing"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

// floor is flat ground at y = 0.
func floor(t *testing.T) *arena.Map {
	m, err := arena.New(arena.Layout{
		Triangles: []arena.Triangle{{Points: [3]geom.Vec2{{X: -3000}, {X: 3000}, {Y: 500}}}},
		Spawns:    []arena.Spawn{{}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTheGunIsDrawnWhereBulletsFly(t *testing.T) {
	m := floor(t)
	for _, stance := range []rules.Stance{rules.Standing, rules.Crouching, rules.Prone} {
		for aim := -math.Pi; aim < math.Pi; aim += 0.1 {
			s := rules.Soldier{Pos: m.Starts[0].Pos, Aim: aim, Grounded: true, Stance: stance}
			pose := new(Gait).Advance(&s, m, 100)
			if muzzle, _ := pose.Barrel(12); muzzle.Dist(s.Shoulder().Add(geom.Polar(aim, 12))) > 2 {
				t.Fatalf("aiming at %.1f from %v, the muzzle is at %v", aim, s.Shoulder(), muzzle)
			}
		}
	}
}

func TestARunnersFeetTakeTurnsAndStayAboveGround(t *testing.T) {
	m := floor(t)
	s := rules.Soldier{Pos: m.Starts[0].Pos, Vel: geom.V2(2.9, 0), Grounded: true}
	var gait Gait
	steps, leading := 0, false
	for range rules.TickRate {
		j := gait.Advance(&s, m, 1).joints
		if j[nearFoot].Y > 0 || j[farFoot].Y > 0 {
			t.Fatalf("feet at %v and %v", j[nearFoot], j[farFoot])
		}
		if now := j[nearFoot].X > j[farFoot].X; now != leading {
			steps, leading = steps+1, now
		}
	}
	if steps < 4 || steps > 8 {
		t.Errorf("%d steps in a second", steps)
	}
}

func TestARagdollComesToLieOnTheGround(t *testing.T) {
	m := floor(t)
	for _, push := range []geom.Vec2{{}, {X: 1}, {X: -6, Y: -3}, {Y: 11}} {
		s := rules.Soldier{Pos: m.Starts[0].Pos, Grounded: true}
		body := NewRagdoll(new(Gait).Advance(&s, m, 1), push)
		pose := body.Advance(m, 4*rules.TickRate)
		for j, p := range pose.joints {
			if lying := p.Y < 0 && p.Y > -9; !lying {
				t.Errorf("pushed by %v, joint %d ends at %v", push, j, p)
			}
		}
		if later := body.Advance(m, rules.TickRate); later.Centre().Dist(pose.Centre()) > 2 {
			t.Errorf("pushed by %v, the body creeps from %v to %v", push, pose.Centre(), later.Centre())
		}
	}
}

func TestTheHeadIsDrawnWhereItIsHit(t *testing.T) {
	for _, stance := range []rules.Stance{rules.Standing, rules.Crouching, rules.Prone} {
		for _, aim := range []float64{0, math.Pi} {
			s := rules.Soldier{Aim: aim, Grounded: true, Stance: stance, Health: 1}
			at := new(Gait).Advance(&s, nil, 100).joints[head]
			shot := rules.Bullet{Origin: at.Add(geom.Polar(aim, 12)), Vel: geom.Polar(aim, -12), Flight: 1}
			if hit, ok := shot.Strikes(0, 1, s, s); !ok || hit.Zone != rules.Head {
				t.Errorf("in stance %d, a shot at the face drawn at %v gives %+v", stance, at, hit)
			}
		}
	}
}

func TestATumbleTurnsOnceThoughSnapshotsSkipTicks(t *testing.T) {
	for stance, want := range map[rules.Stance]float64{rules.Rolling: 2 * math.Pi, rules.Flipping: -2 * math.Pi} {
		var gait Gait
		s := rules.Soldier{Vel: geom.V2(2, 0)}
		upright := func(ticks float64) float64 {
			j := gait.Advance(&s, nil, ticks).joints
			return j[neck].Sub(j[hip]).Angle()
		}
		last, turned := upright(100), 0.0
		for left := rules.TumbleTime; left > -30; left-- {
			s.Stance, s.Tumble = stance, max(left, 0)/3*3
			if s.Tumble == 0 {
				s.Stance = rules.Standing
			}
			now := upright(1)
			step := geom.WrapAngle(now - last)
			last, turned = now, turned+step
			if math.Abs(step) > 0.6 {
				t.Errorf("in stance %d the body jerks by %.2f with %d ticks left", stance, step, left)
			}
		}
		if math.Abs(turned-want) > 0.1 {
			t.Errorf("in stance %d the body turns by %.2f, want %.2f", stance, turned, want)
		}
	}
}
