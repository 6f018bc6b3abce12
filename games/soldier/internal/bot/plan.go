package bot

import (
	"math"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/nav"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

const (
	// healDetour is how far a bot at death's door goes for a medikit. The healthier it is, the less far.
	healDetour = 700
	// rearmDetour is how far it goes for grenades.
	rearmDetour = 160
	// wounded is the health below which it breaks off a fight for a medikit.
	wounded = rules.MaxHealth / 3
)

// plan chooses the goal: a pickup if one is worth the way, or else whatever wins the round.
func (t *turn) plan() {
	flags := t.world.Round.Get().Mode == rules.CaptureTheFlag
	if pickup, ok := t.bestPickup(flags); ok {
		t.head(pickup.Pos, flags || pickup.Kind == arena.Medikit && t.self.Health < wounded)
	} else if !flags || !t.playFlags() {
		t.hunt()
	}
}

// head makes for a place that needs watching, since it may move or be gone.
func (t *turn) head(to geom.Vec2, urgent bool) {
	t.Goal, t.Mark, t.Urgent, t.Rethink = t.graph.Landing(to), to, urgent, t.after(20, 40)
}

// roam heads somewhere else for a while.
func (t *turn) roam() {
	t.Goal, t.Urgent, t.Rethink = t.graph.Random(t.random), false, t.after(60, 180)
}

// bestPickup returns the nearest pickup that is worth a detour, which is shorter for a bot in a hurry.
func (t *turn) bestPickup(hurried bool) (best rules.Pickup, found bool) {
	least := math.Inf(1)
	for _, p := range t.world.Pickups.All() {
		detour := float64(rearmDetour)
		if p.Kind == arena.Medikit {
			detour = float64(healDetour * (rules.MaxHealth - t.self.Health) / rules.MaxHealth)
		}
		if hurried {
			detour /= 3
		}
		if d := p.Pos.Dist(t.self.Pos); d < min(detour, least) && p.There(t.now) && p.Helps(t.self) && t.canFetch(p.Pos) {
			best, least, found = p, d, true
		}
	}
	return best, found
}

// canFetch reports whether there is a direct enough way to something on the ground. A pickup behind a wall is near
// only as the crow flies: the way round would lead out of the detour's range, and the bot would turn back.
func (t *turn) canFetch(p geom.Vec2) bool {
	from, to := t.graph.Landing(t.self.Pos), t.graph.Landing(p)
	if from == nav.None || to == nav.None || t.graph.Pos(to).Dist(p) > rules.FlagReach/2 {
		return false
	}
	return t.graph.Time(from, to) < 2*(rules.TickRate+p.Dist(t.self.Pos)/rules.RunSpeed)
}

// hunt heads for an enemy, usually the nearest. Now and then it lies in wait instead, or two bots could chase each
// other round a loop for ever.
func (t *turn) hunt() {
	t.Urgent = false
	switch quarry, known := t.quarry(); {
	case !known && t.Goal == nav.None:
		t.roam()
	case !known: // It keeps its course, which is what gets it across a large map, and listens.
		t.Rethink = t.after(20, 40)
	case t.Goal != nav.None && t.oneIn(5):
		t.Goal, t.Rethink = nav.None, t.after(60, 200)
	default:
		t.Goal, t.Rethink = t.graph.Landing(quarry), t.after(90, 180)
	}
}

// quarry returns the place of a near enemy. On a client, none may be in sight or earshot.
func (t *turn) quarry() (quarry geom.Vec2, known bool) {
	least := math.Inf(1)
	for id, s := range t.world.Soldiers.All() {
		if !t.isEnemy(id, &s) {
			continue
		}
		if d := s.Pos.Dist(t.self.Pos) * (1 + t.random.Float64()/4); d < least {
			quarry, least = s.Pos, d
		}
	}
	return quarry, !math.IsInf(least, 1)
}
