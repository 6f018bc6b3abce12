package rules

import (
	"testing"
	"time"
)

func TestVoiceReachesTheTeamAloneOrEveryoneInADeathmatch(t *testing.T) {
	for mode, want := range map[Mode]int{TeamMatch: 1, Deathmatch: 3} {
		m := play(t, field(t), playing(mode, 10), 4, "rtt=50ms")
		if err := m.View(0).Voice.Say([]byte{0xf8, 1}); err != nil {
			t.Fatal(err)
		}
		m.Run(150 * time.Millisecond)
		hearers := 0
		for player := range 4 {
			if m.View(player).Voice.Speaking(m.ID(0)) {
				hearers++
				if m.score(player).Team != m.score(0).Team {
					t.Errorf("%v: the other team overheard", mode)
				}
			}
		}
		if hearers != want {
			t.Errorf("%v: %d heard, want %d", mode, hearers, want)
		}
	}
}
