package rules_test

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

func TestMatchIsWonInRoundsAndBeginsAgain(t *testing.T) {
	s := newBout(t, usual)
	for round := 1; round <= 2; round++ {
		s.await(rules.Fighting)
		s.face(geom.Vec3{}, 1.2)
		s.setHealth(bob, 10)
		s.play(time.Second, cut, open)
		r, winner := s.View(bob).Round.Get(), s.fighter(ann)
		s.expect(1, 0)
		if r.Phase != rules.Over || r.Number != round || r.Winner != s.ID(ann) || r.Final != (round == 2) ||
			winner.Wins != round || winner.Kills != round || !s.fencers[bob].hits[0].Fatal {
			t.Fatalf("round %d: %+v, %+v", round, r, winner)
		}
		s.await(rules.Countdown)
		s.Match.Run(time.Second)
		start, _ := rules.Start(s.ID(bob))
		if seen, _ := s.View(ann).Poses.Drawn(s.ID(bob)); rules.Level(seen.Head.Pos).Dist(start) > 0.01 {
			t.Errorf("Bob begins at %v, not %v", seen.Head.Pos, start)
		}
	}
	fresh := rules.Fighter{Health: rules.MaxHealth}
	if r := s.World().Round.Get(); r.Number != 1 || s.fighter(ann) != fresh || s.fighter(bob) != fresh {
		t.Errorf("the next match begins with %+v, %+v and %+v", r, s.fighter(ann), s.fighter(bob))
	}
}

func TestHealthiestWinsWhenTimeIsUp(t *testing.T) {
	s := newTestMatch(t, usual, rules.Settings{Wins: 2, RoundTime: 2 * time.Second})
	s.await(rules.Fighting)
	s.setHealth(ann, 99)
	s.await(rules.Over)
	if s.World().Round.Get().Winner != s.ID(bob) {
		t.Errorf("%+v", s.World().Round.Get())
	}
}

func TestPracticeHasParriesAndNoWounds(t *testing.T) {
	s := newTestMatch(t, usual, rules.Settings{})
	s.face(geom.Vec3{}, 1.2)
	s.play(5*time.Second, cut, open)
	s.expect(0, 0)
	s.play(time.Second, cut, guarded)
	s.expect(0, 1)
}

func TestLatecomerIsShieldedAndNoHealthierThanTheWeakest(t *testing.T) {
	s := newBout(t, usual)
	s.setHealth(bob, 40)
	late := s.fighter(s.Join())
	if now := s.Authority().Tick(); late.Health != 40 || late.Fights(now) || !late.Ready(now+2*rules.TickRate) {
		t.Errorf("%+v at tick %d", late, now)
	}
}

func TestGhostsAndTheShieldedNeitherWoundNorParry(t *testing.T) {
	for name, spare := range map[string]func(*rules.Fighter){
		"fallen":   func(f *rules.Fighter) { f.Health = 0 },
		"shielded": func(f *rules.Fighter) { f.Shielded = 1e6 },
	} {
		t.Run(name, func(t *testing.T) {
			s := newBout(t, "rtt=20ms")
			s.Join() // keeps the round going
			spare(s.World().Fighters.Edit(s.ID(bob)))
			s.play(time.Second, cut, guarded)
			s.expect(0, 0)
			s.play(time.Second, open, cut)
			s.expect(0, 0)
			if s.World().Round.Get().Phase != rules.Fighting {
				t.Error("the round ended")
			}
		})
	}
}

func TestPlayerWhoDropsLosesTheRoundAndTheOtherWaits(t *testing.T) {
	s := newBout(t, usual)
	s.Client(bob).Suspend()
	s.await(rules.Over)
	if s.World().Round.Get().Winner != s.ID(ann) {
		t.Errorf("%+v", s.World().Round.Get())
	}
	s.await(rules.Waiting)
	s.Join()
	s.await(rules.Countdown)
}

func TestScoreIsKeptForAsLongAsTheOpponentsSeat(t *testing.T) {
	s := newBout(t, usual)
	s.World().Fighters.Edit(s.ID(bob)).Wins = 1
	s.Link(bob).Set("loss=100%")
	s.await(rules.Waiting)
	s.Link(bob).Set(usual)
	s.await(rules.Countdown)
	if r := s.World().Round.Get(); r.Number != 3 || s.fighter(ann).Wins != 1 || s.fighter(bob).Wins != 1 {
		t.Fatalf("the match goes on with %+v, %+v and %+v", r, s.fighter(ann), s.fighter(bob))
	}
	id := s.ID(bob)
	s.Client(bob).Suspend()
	s.await(rules.Waiting)
	s.Authority().Kick(id, "")
	s.Match.Run(time.Second)
	if s.fighter(ann).Wins != 0 {
		t.Errorf("with nobody to wait for, Ann has %+v", s.fighter(ann))
	}
}

func TestVictimMayLeaveWhileABlowWaits(t *testing.T) {
	s := newBout(t, usual)
	s.play(0, cut, open)
	s.RunUntil(time.Second, func() bool { return s.fighter(ann).Spent != 0 })
	s.Authority().Kick(s.ID(bob), "")
	s.await(rules.Over)
	if s.fighter(ann).Wins != 1 || s.fighter(ann).Kills != 0 {
		t.Errorf("%+v", s.fighter(ann))
	}
}

func TestSpeechCarriesOnlySoFar(t *testing.T) {
	s := newTestMatch(t, "rtt=20ms", rules.Settings{})
	for distance, want := range map[float64]int{rules.VoiceRange - 0.5: 1, rules.VoiceRange + 0.5: 0} {
		s.face(geom.Vec3{}, distance)
		heard := 0
		s.View(bob).Voice.Tap(func(riposte.PlayerID, []byte) { heard++ })
		if err := s.View(ann).Voice.Say([]byte("en garde")); err != nil {
			t.Fatal(err)
		}
		s.Match.Run(time.Second)
		if heard != want {
			t.Errorf("at %v m Bob heard %d frames, want %d", distance, heard, want)
		}
	}
}
