package setup

import (
	"maps"
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
)

func TestEachShotIsCountedOnceByWhatBothSidesSaw(t *testing.T) {
	const ann, bob, cat, dies, returns = 1, 2, 3, 100, 280 // Cat is dead between those ticks
	for name, c := range map[string]struct {
		seen   sighting
		victim riposte.PlayerID
		want   tally
	}{
		"agreed":              {sighting{ann, bob, 0, 45, 50}, bob, tally{both: 1}},
		"the killing shot":    {sighting{ann, cat, 0, 95, dies}, cat, tally{both: 1}},
		"denied":              {sighting{ann, bob, 0, 45, 50}, 0, tally{screenOnly: 1}},
		"unseen":              {sighting{}, bob, tally{authorityOnly: 1}},
		"another was hit":     {sighting{ann, bob, 0, 45, 50}, cat, tally{otherVictim: 1}},
		"target dead":         {sighting{ann, cat, 0, 95, 105}, 0, tally{dead: 1}},
		"target dies later":   {sighting{ann, cat, 0, 95, dies - 1}, 0, tally{screenOnly: 1}},
		"target's last life":  {sighting{ann, cat, 0, returns, returns + 5}, 0, tally{dead: 1}},
		"shooter dead":        {sighting{cat, bob, 0, dies + 1, 110}, 0, tally{dead: 1}},
		"shooter dies later":  {sighting{cat, bob, 0, dies, 110}, 0, tally{screenOnly: 1}},
		"before the watching": {sighting{ann, bob, 0, 1, 5}, 0, tally{}},
	} {
		l := newHitPairs()
		if c.seen.victim != 0 {
			l.hitOnScreen(7, c.seen)
		}
		soldiers := map[riposte.PlayerID]rules.Soldier{ann: {Health: 1}, bob: {Health: 1}, cat: {Health: 1}}
		for tick := riposte.Tick(1); tick < 1000; tick++ {
			switch tick {
			case dies:
				soldiers[cat] = rules.Soldier{}
			case returns:
				soldiers[cat] = rules.Soldier{Health: 1, Life: 1}
			}
			if c.victim != 0 && tick == max(c.seen.struck, 50) {
				l.hitOnAuthority(7, tick, c.victim)
			}
			l.advance(tick, maps.All(soldiers))
		}
		if got := l.close(); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
