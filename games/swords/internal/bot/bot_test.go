package bot

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/vr"
)

type match = ripostetest.Match[rules.World, rules.Input]

func open(w *rules.World) error { return w.Open(rules.Settings{Wins: 99, RoundTime: time.Minute}) }

// gameOf has each seat played at its own skill.
func gameOf(skills ...Skill) *riposte.Game[rules.World, rules.Input] {
	game := rules.Game()
	game.Bot = func(v *riposte.View[rules.World]) rules.Input {
		return (&Player{skills[v.Me.Seat()%len(skills)]}).Play(v)
	}
	return game
}

func addBot(t *testing.T, a *riposte.Authority[rules.World, rules.Input]) riposte.PlayerID {
	id, err := a.AddBot("Bot")
	if err != nil {
		t.Fatal(err)
	}
	return id
}

// A tally is what happened in a match, by seat.
type tally struct {
	hits, parries    [rules.MaxPlayers]int
	samples, clamped int
}

func watch(m *match) *tally {
	t, w := new(tally), m.World()
	m.Authority().OnTick(func() {
		for _, hit := range w.Hits.All() {
			t.hits[hit.Attacker.Seat()]++
		}
		for _, parry := range w.Parries.All() {
			t.parries[parry.Defender.Seat()]++
		}
		for id := range w.Fighters.All() {
			for _, sample := range w.Poses.Moves(id) {
				t.samples++
				if sample.Clamped {
					t.clamped++
				}
			}
		}
	})
	return t
}

func awaitFight(m *match) {
	m.RunUntil(10*time.Second, func() bool { return m.World().Round.Get().Phase == rules.Fighting })
}

func TestBotsCutAndParryWithinTheLimitsWhereverTheyRun(t *testing.T) {
	m := ripostetest.NewMatch(t, gameOf(Hard), ripostetest.Players(2), ripostetest.Bots(), ripostetest.Setup(open),
		ripostetest.Net("rtt=100ms,jitter=10ms,loss=2%"), ripostetest.FrameRate(60))
	addBot(t, m.Authority())
	addBot(t, m.Authority())
	got := watch(m)
	m.Run(90 * time.Second)
	for seat := range 4 {
		if got.hits[seat] < 3 || got.parries[seat] < 3 {
			t.Errorf("seat %d hardly fought: %+v", seat, got)
		}
	}
	if got.clamped > 0 {
		t.Errorf("%d of %d poses were clamped", got.clamped, got.samples)
	}
}

func TestHardBotOutfencesEasy(t *testing.T) {
	m := ripostetest.NewMatch(t, gameOf(Easy, Hard), ripostetest.Players(0), ripostetest.Setup(open))
	addBot(t, m.Authority())
	addBot(t, m.Authority())
	got := watch(m)
	m.Run(3 * time.Minute)
	if got.hits[1] < 3*max(got.hits[0], 3) {
		t.Errorf("easy hit %d times, and hard %d", got.hits[0], got.hits[1])
	}
}

func TestBotWalksRoundAPillarToItsFoe(t *testing.T) {
	for _, pillar := range rules.Pillars {
		m := ripostetest.NewMatch(t, gameOf(Normal), ripostetest.Setup(open))
		bot, got := addBot(t, m.Authority()), watch(m)
		awaitFight(m)
		m.World().Poses.Place(m.ID(0), pillar.Add(pillar.Unit()), 0)
		m.World().Poses.Place(bot, pillar.Sub(pillar.Unit().Scale(2)), 0)
		m.RunUntil(20*time.Second, func() bool { return got.hits[bot.Seat()] > 0 })
		if got.clamped > 0 {
			t.Errorf("%d poses were clamped", got.clamped)
		}
	}
}

// A person raises their sword to the right, shows it for a time, and cuts. The bot's own blade is kept spent.
func TestBotParriesACutThatItCouldSeeComing(t *testing.T) {
	parried := func(shown float64) (parries int) {
		m := ripostetest.NewMatch(t, gameOf(Normal), ripostetest.Setup(open))
		bot, got, w := addBot(t, m.Authority()), watch(m), m.World()
		awaitFight(m)
		var began time.Time
		m.OnFrame(0, func(v *riposte.View[rules.World]) {
			poses, since := &v.World.Poses, m.Now().Sub(began).Seconds()-1
			foe, _ := poses.Drawn(bot)
			me := rules.Level(poses.Mine(v.Me).Body.Head.Pos)
			path := rules.Level(foe.Head.Pos).Sub(me)
			me = toward(me, me.Add(path.Unit().Scale(path.Len()-measure)), 2.0/rules.TickRate)
			raised, swung := geom.Clamp(since/0.15, 0, 1), geom.Clamp((since-0.15-shown)/0.2, 0, 1)
			blade := geom.AxisAngle(geom.V3(0, 1, 0), 1.8*swung-1.5*raised).
				Mul(geom.AxisAngle(geom.V3(1, 0, 0), -math.Pi/2*(1-raised)))
			body := vr.Standing(geom.Vec3{}, 0)
			body.Hands[vr.Right].Pose = vr.Pose{Pos: geom.V3(0.1, 1.3, -0.35), Rot: blade}
			poses.Submit(v.Me, poses.Now(), vr.Rig{Pos: me, Yaw: rules.Yaw(path)}.Apply(body))
		})
		for range 20 {
			began = m.Now()
			*w.Fighters.Edit(bot) = rules.Fighter{Health: rules.MaxHealth, Spent: 1e6}
			m.Run(2800 * time.Millisecond)
		}
		if got.hits[0]+got.parries[1] < 18 {
			t.Errorf("cuts went astray: %+v", got)
		}
		return got.parries[1]
	}
	if slow, quick := parried(0.8), parried(0); slow < 12 || slow == 20 || quick > 5 {
		t.Errorf("of 20 cuts the bot parried %d that were shown, and %d that were not", slow, quick)
	}
}

func TestSteadyTicksAllocateNothing(t *testing.T) {
	a, err := riposte.NewAuthority(gameOf(Normal), riposte.AuthorityConfig{Seed: 1})
	if err != nil || open(a.World()) != nil {
		t.Fatal(err)
	}
	for range rules.MaxPlayers {
		addBot(t, a)
	}
	discard := func(transport.Packet) {}
	a.Update(time.Unix(1, 0), discard)
	tick := func() { a.Update(a.NextTick(), discard) }
	for range 8 * rules.TickRate {
		tick()
	}
	if n := testing.AllocsPerRun(2*rules.TickRate, tick); n > 0 {
		t.Errorf("%v allocations a tick", n)
	}
}
