package bot

import (
	"math"
	"time"

	"github.com/riposte-net/riposte/games/swords/internal/rules"
)

// The acts of a bot, in the order of an attack.
const (
	guarding = iota
	windingUp
	cutting
	followingThrough
	recovering
)

// The lines that a blade may be in, as the bot faces.
const (
	middle = iota
	left
	right
	high
	lines
)

const (
	// measure is the distance from which it cuts, and wide the distance at which it waits.
	measure, wide = 1.15, 1.75
	// chase is how long it follows a foe with its blade raised.
	chase    = 2 * time.Second
	longest  = 500 * time.Millisecond // that half of a cut takes
	recovery = 450 * time.Millisecond
)

// watch guards the line that the foe's blade has been in for the bot's reaction time. So a quick feint beats it.
func (t *turn) watch() {
	if threat := t.lineOfFoe(); threat != t.Threat {
		t.Threat, t.Noticed, t.Heeded = threat, t.now, false
	}
	if t.Heeded || t.now-t.Noticed < t.reaction {
		return
	}
	t.Cover, t.Heeded = t.Threat, true
	if t.Threat != middle && t.rand.Float64() < t.misread {
		t.Cover = 1 + (t.Threat+uint8(t.rand.IntN(2)))%3 // one of the other two
	}
}

func (t *turn) lineOfFoe() uint8 {
	if t.Foe == 0 || t.toFoe().Len() > 2*wide {
		return middle
	}
	switch tip := t.facing().Conj().Rotate(rules.Tip(t.foe).Sub(t.foe.Head.Pos)); {
	case tip.Y > 0.75 && tip.Y > math.Abs(tip.X):
		return high
	case tip.X < -0.6:
		return left
	case tip.X > 0.6:
		return right
	}
	return middle
}

func (t *turn) begin(act uint8, lasts time.Duration) { t.Act, t.Until = act, t.now+lasts }

func (t *turn) guard() {
	t.begin(guarding, time.Duration(float64(t.attackInterval)*(0.4+1.2*t.rand.Float64())))
	t.Clockwise = t.rand.IntN(2) == 0
}

// decide moves on to the next act when this one is done.
func (t *turn) decide() {
	tick, overdue := t.view.Tick, t.now >= t.Until
	switch {
	case !t.fighting():
		t.guard()
	case t.Act == guarding:
		if (overdue || tick < t.me.Riposte) && t.me.Ready(tick) && t.canReach(wide+0.5) {
			t.Cut = 1 + uint8(t.rand.IntN(lines-1))
			t.begin(windingUp, t.windUp)
		}
	case t.Act == recovering:
		if overdue {
			t.guard()
		}
	case tick < t.me.Stopped || t.Act == windingUp && t.now > t.Until+chase:
		t.begin(recovering, recovery)
	case t.Act == windingUp:
		if overdue && t.canReach(measure+0.15) {
			t.begin(cutting, longest)
		}
	case t.Act == cutting && (overdue || t.posed()):
		t.begin(followingThrough, longest)
	case overdue || t.posed():
		t.begin(recovering, recovery)
	}
}

func (t *turn) canReach(distance float64) bool {
	return t.toFoe().Len() < distance && !rules.Screened(t.head, t.foe.Head.Pos)
}
