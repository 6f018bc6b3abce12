package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/games/soldier/internal/arena"
	"github.com/riposte-net/riposte/games/soldier/internal/mapfile"
	"github.com/riposte-net/riposte/games/soldier/internal/maptest"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/testing/realdata"
)

// field has each team's start and flag at its own end.
func field(t *testing.T, terrain ...[]arena.Triangle) *arena.Map {
	t.Helper()
	return maptest.With(t, maptest.New(t, 190, geom.Vec2{}, append(terrain, plain)...),
		arena.Spawn{Pos: geom.V2(1300, 0), Kind: arena.Team1}, arena.Spawn{Pos: geom.V2(1500, -40), Kind: arena.Flag1},
		arena.Spawn{Pos: geom.V2(-1300, 0), Kind: arena.Team2}, arena.Spawn{Pos: geom.V2(-1500, 0), Kind: arena.Flag2})
}

func playing(mode Mode, limit int) Settings {
	return Settings{Mode: mode, ScoreLimit: limit, TimeLimit: time.Hour}
}

// on returns the first player of a team.
func (m *match) on(team Team) (player int) {
	for m.score(player).Team != team {
		player++
	}
	return player
}

func (m *match) flag(team Team) Flag {
	flag, _ := m.World().FlagOf(team)
	return flag
}

func (m *match) wantDeeds(t *testing.T, want ...Deed) {
	t.Helper()
	if !slices.Equal(m.deeds, want) {
		t.Fatalf("the deeds are %v, want %v", m.deeds, want)
	}
	m.deeds = nil
}

func TestShotsPassThroughFriendsAndScoreForTheTeam(t *testing.T) {
	m := play(t, field(t), playing(TeamMatch, 1), 3, "rtt=100ms")
	shooter, enemy := m.on(Red), m.on(Blue)
	friend := 3 - shooter - enemy
	if m.truth(friend).Team != Red || m.truth(friend).Pos.X != 1300 || m.truth(enemy).Pos.X != -1300 {
		t.Fatalf("the friend starts as %+v, and the enemy at %v", m.truth(friend), m.truth(enemy).Pos)
	}
	m.equip(shooter, Launcher)
	m.put(friend, 1360)
	m.put(enemy, 1390)
	m.tap(shooter, Input{Fire: true}, time.Second)
	if r := m.View(enemy).Round.Get(); r.WinningTeam != Red || r.Points[Red] != 1 || m.truth(friend).Health != MaxHealth {
		t.Errorf("round %+v; the friend has %d health", r, m.truth(friend).Health)
	}
}

func TestPlayerMayChangeSidesUnlessThatIsTheLargerTeam(t *testing.T) {
	m := play(t, field(t), playing(TeamMatch, 0), 3, "rtt=50ms")
	red, blue := m.on(Red), m.on(Blue)
	enlist := func(player int, team Team) {
		if err := m.View(player).Enlistments.Send(Enlistment{team}); err != nil {
			t.Fatal(err)
		}
		m.Run(4 * time.Second)
	}
	enlist(blue, Red)
	if m.score(blue).Team != Blue {
		t.Fatal("the only blue player joined two red ones")
	}
	enlist(red, Blue)
	if m.score(red) != (Score{Team: Blue}) || m.truth(red).Pos.X != -1300 || !m.truth(red).Alive() {
		t.Errorf("the turncoat has score %+v, and is %+v", m.score(red), m.truth(red))
	}
}

func TestBotChangesSidesToMakeUpForOneWhoLeft(t *testing.T) {
	m := play(t, field(t), playing(TeamMatch, 0), 2, "rtt=0ms")
	bot, err := m.Authority().AddBot("Robin")
	m.Run(time.Second)
	if err != nil || m.World().teamOf(bot) != Red {
		t.Fatalf("the bot plays for %v: %v", m.World().teamOf(bot), err)
	}
	m.Authority().Kick(m.ID(m.on(Blue)), "test")
	m.Run(time.Second)
	if m.World().teamOf(bot) != Blue {
		t.Errorf("the teams are %v", m.World().teamSizes())
	}
}

func TestFlagIsCapturedOnlyWhileOnesOwnIsHome(t *testing.T) {
	m := play(t, field(t), playing(CaptureTheFlag, 1), 2, "rtt=100ms")
	red, blue := m.on(Red), m.on(Blue)
	m.put(red, -1500)
	m.put(blue, 1500)
	m.put(blue, -400)
	m.put(red, 1500)
	m.wantDeeds(t, Taken, Taken)
	m.Run(time.Second)
	if !m.seen(blue, red).Carrying {
		t.Error("the far carrier is not shown")
	}
	m.World().hurt(m.Authority().Tick(), wound{victim: m.ID(blue), cause: ByTerrain, damage: MaxHealth})
	m.Run(time.Second)
	if m.flag(Red).Pos.Dist(geom.V2(-400, 0)) > 1 {
		t.Fatalf("the dropped flag is %+v", m.flag(Red))
	}
	m.put(red, -400)
	m.put(red, 1500)
	m.wantDeeds(t, Dropped, Returned, Captured)
	if r := m.View(blue).Round.Get(); r.WinningTeam != Red || m.score(red).Captures != 1 || m.truth(red).Carrying {
		t.Errorf("round %+v, score %+v", r, m.score(red))
	}
	m.Run(8 * time.Second)
	if m.World().Round.Get().Points[Red] != 0 || m.score(red) != (Score{Team: Red}) {
		t.Errorf("the next round is %+v, with score %+v", m.World().Round.Get(), m.score(red))
	}
}

func TestFlagThatIsLostOrLeftGoesHome(t *testing.T) {
	m := play(t, field(t, maptest.Box(arena.Deadly, 500, -1, 600, 0)), playing(CaptureTheFlag, 0), 1, "rtt=0ms")
	for _, x := range []float64{2100, 550} { // over the edge, and on deadly ground
		m.put(0, -1500)
		m.World().Soldiers.Edit(m.ID(0)).Pos = geom.V2(x, -20)
		m.Run(7 * time.Second)
		m.wantDeeds(t, Taken, Dropped, Returned)
	}
	m.put(0, -1500)
	m.put(0, 0)
	m.Authority().Kick(m.ID(0), "test")
	m.Run(flagReturnTime*frame - time.Second)
	m.wantDeeds(t, Taken, Dropped)
	m.Run(2 * time.Second)
	m.wantDeeds(t, Returned)
}

func TestMapWithoutTeamsOrFlagsIsSplitDownTheMiddle(t *testing.T) {
	terrain := maptest.With(t, maptest.New(t, 0, geom.V2(-100, 0), plain),
		arena.Spawn{Pos: geom.V2(700, -50)}, arena.Spawn{Pos: geom.V2(-600, 0)}, arena.Spawn{Pos: geom.V2(200, 0)})
	m := play(t, terrain, playing(CaptureTheFlag, 0), 2, "rtt=0ms")
	if m.flag(Red).Home.X != -600 || m.flag(Blue).Home.Dist(geom.V2(700, 0)) > 1 {
		t.Errorf("the flags are %+v and %+v", m.flag(Red), m.flag(Blue))
	}
	if red, blue := m.truth(m.on(Red)).Pos, m.truth(m.on(Blue)).Pos; red.X > 0 || blue.X < 0 {
		t.Errorf("red starts at %v and blue at %v", red, blue)
	}
}

func TestModesAreKnownByTheirUsualNames(t *testing.T) {
	for name, want := range map[string]Mode{
		"deathmatch": Deathmatch, "DM": Deathmatch, "team": TeamMatch, "Team match": TeamMatch,
		"CTF": CaptureTheFlag, "capture-the-flag": CaptureTheFlag,
	} {
		if got, err := ParseMode(name); got != want || err != nil {
			t.Errorf("%q is %v: %v", name, got, err)
		}
	}
	if _, err := ParseMode("tag"); err == nil || !strings.Contains(err.Error(), `"tag"`) {
		t.Errorf("an unknown mode gives %v", err)
	}
}

func TestEverySoldatMapHasTwoBasesAndPickupsWithinReach(t *testing.T) {
	for _, path := range maptest.Files(t, realdata.Dir(t, "soldat-maps")) {
		f, err := mapfile.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		red, blue := base(f.Map, Red), base(f.Map, Blue)
		if red.Dist(blue) < 4*FlagReach {
			t.Errorf("%s: the bases are at %v and %v", path, red, blue)
		}
		for _, item := range append(slices.Clone(f.Items), arena.Spawn{Pos: red}, arena.Spawn{Pos: blue}) {
			if s := (Soldier{Pos: item.Pos, Health: 1}); !f.Fits(arena.Standing, s.Pos) || !s.reaches(f.Map, item.Pos) {
				t.Errorf("%s: nobody can stand at %+v and take it", path, item)
			}
		}
	}
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for want, settings := range map[string]Settings{
		"mode 7":      {Mode: 7, TimeLimit: time.Hour},
		"score limit": {ScoreLimit: maxScore + 1, TimeLimit: time.Hour},
		"time limit":  {},
	} {
		if err := new(World).Open(field(t), settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
