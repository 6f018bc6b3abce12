package blackbox

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
)

type sledge struct {
	Pos, Speed   float64
	Luck, Hunger int
}

func (s *sledge) Describe(f *riposte.Fields) {
	riposte.Float(f, &s.Pos, -1e6, 1e6, 1.0/64).Lerp()
	riposte.Float(f, &s.Speed, -100, 100, 1.0/64)
	riposte.Int(f, &s.Luck, 0, 9).AuthorityOnly()
	riposte.Int(f, &s.Hunger, 0, 9).OwnerOnly()
}

type slope struct {
	Sledges riposte.PerPlayer[sledge]
	Wind    riposte.Scratch[float64]
}

type (
	slopeGame       = riposte.Game[slope, struct{}]
	slopeSim        = riposte.Sim[slope, struct{}]
	slopePrediction = riposte.Prediction[slope]
)

func sliding(move func(me *sledge, p *slopePrediction)) *slopeGame {
	return &slopeGame{
		Name: "slope", Version: "1",
		Join: func(s *slopeSim, id riposte.PlayerID) {
			*s.World.Sledges.Edit(id) = sledge{Speed: 1, Luck: 3, Hunger: 2}
		},
		Predict: func(p *slopePrediction, _ struct{}) { move(p.World.Sledges.Edit(p.Player), p) },
		Step:    func(s *slopeSim) { *s.World.Wind.Get() = 2 },
	}
}

func findings(t *testing.T, g *slopeGame) (all string, hash uint64) {
	audit := func(err error) { all += err.Error() + "\n" }
	m := ripostetest.NewMatch(t, g, ripostetest.Players(2), ripostetest.Audit(audit))
	m.Run(5 * time.Second)
	hash, _ = m.Authority().Hash()
	return all, hash
}

func isLate() bool { return time.Now().Hour() > 24 }

var (
	gusts struct{ count [2]int }
	dice  = rand.New(rand.NewPCG(1, 2))
)

func stepping(step func(*slopeSim)) *slopeGame {
	g := sliding(func(*sledge, *slopePrediction) {})
	g.Step = step
	return g
}

func countGusts(*slopeSim) { gusts.count[1]++ }

func throwDice(*slopeSim) { dice.IntN(6) }

func TestALocalMayHaveTheNameOfAPackagesVariable(t *testing.T) {
	got, _ := findings(t, stepping(func(s *slopeSim) {
		gusts, dice := 0, s.Rand()
		gusts += dice.IntN(6)
		*s.World.Wind.Get() = float64(gusts)
	}))
	if got != "" {
		t.Error(got)
	}
}

type weather []int

func (w weather) at(i int) int { return w[i] }

var forecast = weather(rand.New(rand.NewPCG(1, 2)).Perm(6))

func TestChanceThatEveryMachineRepeatsIsNotNamed(t *testing.T) {
	got, _ := findings(t, stepping(func(s *slopeSim) {
		rand := s.Rand()
		*s.World.Wind.Get() = float64(forecast.at(rand.IntN(6)))
	}))
	if got != "" {
		t.Error(got)
	}
}

func TestAMistakeThatAMatchCannotSeeIsNamed(t *testing.T) {
	calls := 0.0
	clocked, lucky := sliding(func(*sledge, *slopePrediction) {}), sliding(func(*sledge, *slopePrediction) {})
	clocked.Step = func(*slopeSim) {
		_ = isLate()
	}
	lucky.Join = func(s *slopeSim, id riposte.PlayerID) {
		s.World.Sledges.Edit(id).Luck = rand.IntN(9)
	}
	for want, g := range map[string]*slopeGame{
		"Step calls time.Now at audit_test.go:":     clocked,
		"Step changes the package's variable gusts": stepping(countGusts),
		"Step calls dice.IntN at audit_test.go:":    stepping(throwDice),
		"Join calls rand.IntN at audit_test.go:":    lucky,
		"sledge.Pos came out differently":           sliding(func(me *sledge, _ *slopePrediction) { calls++; me.Pos = calls }),
		"sledge.Pos depends on sledge.Luck":         sliding(func(me *sledge, _ *slopePrediction) { me.Pos += float64(me.Luck) }),
		"sledge.Pos depends on sledge.Hunger": sliding(func(me *sledge, p *slopePrediction) {
			for _, other := range p.World.Sledges.All() {
				me.Pos += float64(other.Hunger)
			}
		}),
		"sledge.Pos depends on what only the authority has": sliding(func(me *sledge, p *slopePrediction) {
			me.Pos += *p.World.Wind.Get()
		}),
		"sledge.Pos does not move, since its step of 0.015625": sliding(func(me *sledge, _ *slopePrediction) { me.Pos += 0.005 }),
		"sledge.Speed never comes to rest":                     sliding(func(me *sledge, _ *slopePrediction) { me.Speed *= 0.99 }),
	} {
		if got, _ := findings(t, g); !strings.Contains(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("got %q, want only %q", got, want)
		}
	}
}

type puck struct{ Coarse, Fine float64 }

func (p *puck) Describe(f *riposte.Fields) {
	riposte.Float(f, &p.Coarse, -16, 16, 1.0/4)
	riposte.Float(f, &p.Fine, -16, 16, 1.0/1024)
}

// Both speeds stick four steps from zero, which is a sixteenth of the range of one and nothing to the other.
func TestStrongDragThatLeavesARealSpeedIsNamed(t *testing.T) {
	type rink struct{ Puck riposte.Value[puck] }
	g := &riposte.Game[rink, struct{}]{Name: "rink", Step: func(s *riposte.Sim[rink, struct{}]) {
		p := s.World.Puck.Edit()
		p.Coarse, p.Fine = p.Coarse*0.88, p.Fine*0.88
	}}
	got := ""
	m := ripostetest.NewMatch(t, g, ripostetest.Audit(func(err error) { got += err.Error() + "\n" }))
	*m.World().Puck.Edit() = puck{Coarse: 3, Fine: 3}
	m.Run(5 * time.Second)
	if !strings.Contains(got, "puck.Coarse never comes to rest") || strings.Count(got, "\n") != 1 {
		t.Errorf("got %q, want only puck.Coarse", got)
	}
}

func TestSoundRulesRaiseNoAlarmAndPlayTheSame(t *testing.T) {
	for name, move := range map[string]func(*sledge, *slopePrediction){
		"resting off the grid": func(me *sledge, _ *slopePrediction) { me.Pos = 10.005 },
		"a terminal speed":     func(me *sledge, _ *slopePrediction) { me.Speed = me.Speed*0.9 + 0.53; me.Pos += me.Speed },
		"easing to a target":   func(me *sledge, _ *slopePrediction) { me.Pos += (7.3 - me.Pos) / 8 },
		"its own secret":       func(me *sledge, _ *slopePrediction) { me.Pos += float64(me.Hunger) },
		"the tick's chance":    func(me *sledge, p *slopePrediction) { me.Pos += p.Rand().Float64() },
	} {
		got, audited := findings(t, sliding(move))
		plain := ripostetest.NewMatch(t, sliding(move), ripostetest.Players(2), ripostetest.Audit(nil))
		plain.Run(5 * time.Second)
		if hash, _ := plain.Authority().Hash(); got != "" || hash != audited {
			t.Errorf("%s: the hashes are %x and %x, and the audit found %q", name, hash, audited, got)
		}
	}
}
