// Package bot is a sparring partner. It sees the poses that a person would, reacts no faster than one, shows each cut
// before it makes it, and has its own poses judged like anyone's.
package bot

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// longestStep keeps a bot that was held up from making up for it in one leap.
const longestStep = 50 * time.Millisecond

// Player plays any number of seats. All that it remembers is in the world.
type Player struct{ Skill Skill }

// A turn is one frame of one bot.
type turn struct {
	*rules.Mind
	skillLevel

	view *riposte.View[rules.World]
	rand *rand.Rand
	now  time.Duration
	dt   float64 // in seconds
	me   rules.Fighter
	head geom.Vec3
	yaw  float64
	foe  vr.Body // if Foe is set
}

// Play is the game's Bot.
func (p *Player) Play(v *riposte.View[rules.World]) rules.Input {
	w := v.World
	mind, now := w.Minds.Of(v.Me), w.Poses.Now()
	me, seated := w.Fighters.Get(v.Me)
	if !seated || mind == nil || now == mind.Thought {
		return rules.Input{}
	}
	if mind.Thought == 0 {
		mind.Skill = uint8(p.Skill)
	}
	head := w.Poses.Mine(v.Me).Body.Head
	t := turn{
		Mind: mind, skillLevel: talents[mind.Skill], view: v, rand: v.Rand(), me: me, head: head.Pos, yaw: head.Yaw(),
		now: now, dt: geom.Clamp(now-mind.Thought, 0, longestStep).Seconds(),
	}
	mind.Thought = now
	t.chooseFoe()
	t.watch()
	t.decide()
	t.walk()
	t.wield()
	w.Poses.Submit(v.Me, now, t.body())
	return rules.Input{}
}

// chooseFoe picks the nearest who stands, but does not turn from one foe to another who is barely nearer.
func (t *turn) chooseFoe() {
	const loyalty = 0.75 // metres
	w, last, best := t.view.World, t.Foe, math.Inf(1)
	t.Foe = 0
	for id, f := range w.Fighters.All() {
		seen, ok := w.Poses.Drawn(id)
		if id == t.view.Me || !ok || f.Health == 0 || t.me.Health == 0 {
			continue
		}
		distance := seen.Head.Pos.Dist(t.head)
		if id == last {
			distance -= loyalty
		}
		if distance < best {
			t.Foe, t.foe, best = id, seen.Body, distance
		}
	}
}

func (t *turn) fighting() bool {
	return t.Foe != 0 && t.view.World.Round.Get().Phase == rules.Fighting
}

func (t *turn) toFoe() geom.Vec3 { return rules.Level(t.foe.Head.Pos.Sub(t.head)) }

func (t *turn) facing() geom.Quat { return geom.AxisAngle(geom.V3(0, 1, 0), t.yaw) }

func (t *turn) body() (b vr.Body) {
	b.Head = vr.Pose{Pos: t.head, Rot: t.facing()}
	b.Hands[vr.Left].Pose = vr.Pose{Pos: b.Head.Point(geom.V3(-0.28, -0.55, -0.1)), Rot: b.Head.Rot}
	// The shortest turn from -z to the aim.
	wrist := geom.Quat{X: t.Aim.Y, Y: -t.Aim.X, W: 1 - t.Aim.Z}.Unit()
	b.Hands[vr.Right].Pose = vr.Pose{Pos: b.Head.Point(t.Grip), Rot: b.Head.Rot.Mul(wrist)}
	return b
}

// toward moves from one point to another by at most a distance.
func toward(from, to geom.Vec3, most float64) geom.Vec3 {
	if distance := from.Dist(to); distance > most {
		return from.Lerp(to, most/distance)
	}
	return to
}
