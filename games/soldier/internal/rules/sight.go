package rules

import (
	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/geom"
)

// What a camera may show. A player is sent little more, so one that broke these would gain only an empty map.
const (
	// ViewWidth and ViewHeight are the most of the map that a screen of any shape shows.
	ViewWidth  = 840
	ViewHeight = 480
	// MaxLean is how far a view's centre may be from its subject, as a share of the way to its edge.
	MaxLean = 0.65
	// CorpseReach is how far from where a player died their camera may follow the body, on each axis.
	CorpseReach = 150
)

const (
	// foresight is the lag that sight allows for: a round trip of 300 ms and the buffers at both ends. A screen draws
	// a snapshot's soldiers around a camera that has moved on for so long.
	foresight = 30
	// slack is room for a jump that the authority has yet to hear of, and for a body and its name tag.
	slack = foresight*jumpSpeed + 45
)

// Eye is the point that a camera follows.
func (s Soldier) Eye() geom.Vec2 { return s.above(arena.StandHeight / 2) }

// box is an upright rectangle.
type box struct{ lo, hi geom.Vec2 }

func spanning(a, b geom.Vec2) box {
	return box{geom.V2(min(a.X, b.X), min(a.Y, b.Y)), geom.V2(max(a.X, b.X), max(a.Y, b.Y))}
}

func (b box) grown(x, y float64) box { return box{b.lo.Sub(geom.V2(x, y)), b.hi.Add(geom.V2(x, y))} }

// gap is the distance between two boxes on the axis where it is greater, and is not positive if they touch.
func (b box) gap(to box) float64 {
	return max(b.lo.X-to.hi.X, to.lo.X-b.hi.X, b.lo.Y-to.hi.Y, to.lo.Y-b.hi.Y)
}

// sight is all that a player's screen could be showing by the time that it draws a tick.
type sight struct {
	eye geom.Vec2
	// A client predicts its own respawn, so just before one its camera may be in either of two places.
	here, next box
}

func (w *World) sightOf(id riposte.PlayerID, now riposte.Tick) sight {
	s, _ := w.Soldiers.Get(id)
	subject := spanning(s.Eye(), s.Eye().Add(s.Vel.Scale(foresight)))
	if !s.Alive() {
		subject = subject.grown(CorpseReach, CorpseReach)
	}
	v := sight{eye: s.Eye(), here: shownAround(subject)}
	v.next = v.here
	if start, soon := w.nextStart(id, &s, now); soon {
		starts := w.Map.Get().Starts
		eye := Soldier{Pos: starts[start%len(starts)].Pos}.Eye()
		v.next = shownAround(box{eye, eye})
	}
	return v
}

func shownAround(subject box) box {
	return subject.grown((1+MaxLean)*ViewWidth/2+slack, (1+MaxLean)*ViewHeight/2+slack)
}

// nextStart returns where a soldier is about to spawn, if they are.
func (w *World) nextStart(id riposte.PlayerID, s *Soldier, now riposte.Tick) (start int, soon bool) {
	if round := w.Round.Get(); round.Frozen(now) {
		return w.nextRoundStart(id), now >= round.Next()-respawnNotice
	}
	return s.Start, !s.Alive() && now >= s.Respawn-respawnNotice && w.IsOpen()
}

// beyond is how far out of sight the box between two points is. It is not positive if any of it is in sight.
func (v *sight) beyond(a, b geom.Vec2) float64 {
	span := spanning(a, b)
	return min(v.here.gap(span), v.next.gap(span))
}

// crossedBy reports whether any of a bullet's flight is in sight.
func (v *sight) crossedBy(b *Bullet) bool {
	const stride = 16 // ticks in which a flight bends by far less than the slack
	from := b.Origin
	for age := float64(stride); ; age += stride {
		to := b.aged(min(age, b.Flight))
		if seen := v.beyond(from, to) <= 0; seen || age >= b.Flight {
			return seen
		}
		from = to
	}
}
