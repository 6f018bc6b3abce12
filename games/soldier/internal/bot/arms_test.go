package bot

import (
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/games/soldier/internal/nav"
	"github.com/riposte-net/riposte/games/soldier/internal/rules"
	"github.com/riposte-net/riposte/geom"
)

func TestBotKillsWithEveryWeapon(t *testing.T) {
	m := maptest.New(t, 0, origin, plain)
	for id, weapon := range rules.Weapons {
		id, distance := rules.WeaponID(id), 300.0
		loadout := rules.Loadout{Primary: id}
		if id >= rules.Primaries { // an enemy too near for the launcher calls for the other weapon
			loadout, distance = rules.Loadout{Primary: rules.Launcher, Knife: id == rules.Knife}, 60
		}
		b := hunt(t, m, geom.V2(distance, -1), rules.Input{})
		b.World().Minds.Of(b.seats[0]).Favourite = loadout
		b.World().Soldiers.Edit(b.seats[0]).Grenades = 0
		if !b.runUntil(time.Minute, func() bool { return b.causes[rules.Cause(id)] > 0 }) || b.accidents > 0 {
			t.Errorf("seed %d, %s: kills by %v, and %d accidents", seed, weapon.Name, b.causes, b.accidents)
		}
	}
}

func TestBotHoldsItsFireAmongTeammates(t *testing.T) {
	b := newBrawl(t, field(t, nil), endless(rules.TeamMatch), 3, func(v *riposte.View[rules.World]) rules.Input {
		if v.Me.Seat() == 1 {
			return rules.Input{}
		}
		in := regular.Play(v)
		if in.Fire || in.Throw {
			t.Fatalf("seed %d: it attacks at tick %d, with only a teammate in sight", seed, v.Tick)
		}
		return in
	})
	b.World().Soldiers.Edit(b.seats[1]).Pos.X = 2900
	b.run(5 * rules.TickRate)
}

func TestSkillIsReadByNameInAnyCase(t *testing.T) {
	var s Skill
	for text, want := range map[string]Skill{"easy": Easy, "Normal": Normal, "HARD": Hard} {
		if err := s.UnmarshalText([]byte(text)); err != nil || s != want {
			t.Errorf("%q is %v (%v), want %v", text, s, err, want)
		}
	}
	if err := s.UnmarshalText([]byte("brutal")); err == nil {
		t.Error("an unknown skill is accepted")
	}
}

func TestOnlyANimbleBotRunsFromAGrenade(t *testing.T) {
	for skill, unhurt := range map[Skill]bool{Easy: false, Normal: true} {
		b := newBrawl(t, field(t, nil), endless(rules.Deathmatch), 1, (&Player{Skill: skill}).Play)
		b.run(2)
		w, me := b.World(), b.seats[0]
		mind, self := w.Minds.Of(me), w.Soldiers.Edit(me)
		mind.Goal, mind.Rethink, self.Shielded = nav.None, b.Tick()+600, 0 // it lies in wait
		w.Grenades.SpawnFor(me, rules.Grenade{Pos: self.Pos.Add(geom.V2(10, -1)), Fuse: b.Tick() + 90, Resting: true})
		b.run(100)
		if after, _ := w.Soldiers.Get(me); (after.Health == rules.MaxHealth) != unhurt {
			t.Errorf("seed %d: %v has %d health left", seed, skill, after.Health)
		}
	}
}
