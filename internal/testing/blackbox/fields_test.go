package blackbox

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
)

// exactly is the fields that lose nothing.
type exactly struct {
	Flag   bool
	Small  int8
	Wide   [2]uint64
	Single float32
	Double float64
	When   riposte.Tick
	Row    riposte.ID
	Who    riposte.PlayerID
	Text   string
}

type everything struct {
	exactly
	Scaled  float32
	Place   geom.Vec3
	Heading float64
	Turn    geom.Quat
}

func (e *exactly) Describe(f *riposte.Fields) {
	riposte.Bool(f, &e.Flag)
	riposte.Int(f, &e.Small, -128, 127)
	for i := range e.Wide {
		riposte.Int(f, &e.Wide[i], 0, 1<<61)
	}
	riposte.Exact(f, &e.Single).Lerp()
	riposte.Exact(f, &e.Double)
	riposte.Stamp(f, &e.When)
	riposte.Ref(f, &e.Row)
	riposte.Who(f, &e.Who)
	riposte.String(f, &e.Text, 30)
}

func (e *everything) Describe(f *riposte.Fields) {
	e.exactly.Describe(f)
	riposte.Float(f, &e.Scaled, -10, 10, 0.01)
	riposte.Vec3(f, &e.Place, -10, 10, 0.001).Lerp()
	riposte.Angle(f, &e.Heading, 10).Lerp()
	riposte.Quat(f, &e.Turn, 11).Lerp()
}

type showcase struct{ It riposte.Value[everything] }

func drawEverything(t *rapid.T) everything {
	number := func(label string) float64 { return rapid.Float64Range(-10, 10).Draw(t, label) }
	return everything{
		exactly{
			rapid.Bool().Draw(t, "flag"), rapid.Int8().Draw(t, "small"),
			[2]uint64{rapid.Uint64Max(1<<61).Draw(t, "wide"), 1 << 61},
			rapid.Float32().Draw(t, "single"), rapid.Float64().Draw(t, "double"),
			riposte.Tick(rapid.Uint32().Draw(t, "when")), riposte.ID(rapid.Uint64().Draw(t, "row")),
			riposte.PlayerID(rapid.Uint32().Draw(t, "who")), rapid.StringN(0, 30, 30).Draw(t, "text"),
		},
		float32(number("scaled")), geom.V3(number("x"), number("y"), number("z")), number("heading"),
		geom.AxisAngle(geom.V3(number("i"), number("j"), 0.5).Unit(), number("turn")),
	}
}

// degreesApart returns the angle of the rotation from one to the other.
func degreesApart(a, b geom.Quat) float64 {
	return 2 * math.Acos(min(math.Abs(a.Conj().Mul(b).W), 1)) * 180 / math.Pi
}

func TestEveryKindOfFieldArrivesWithinItsStep(t *testing.T) {
	m := ripostetest.NewMatch(t, &riposte.Game[showcase, struct{}]{Name: "showcase"})
	rapid.Check(t, func(t *rapid.T) {
		want := drawEverything(t)
		*m.World().It.Edit() = want
		m.Run(200 * time.Millisecond)
		got := m.View(0).It.Get()
		m.World().It.Edit()
		if got != m.World().It.Get() {
			t.Fatalf("the client has %+v, and the authority %+v", got, m.World().It.Get())
		}
		m.Step()
		if got != m.World().It.Get() {
			t.Fatalf("rounding %+v again made it %+v", got, m.World().It.Get())
		}
		if got.exactly != want.exactly || math.Abs(float64(got.Scaled-want.Scaled)) > 0.0051 ||
			got.Place.Dist(want.Place) > 0.001 || math.Abs(geom.WrapAngle(got.Heading-want.Heading)) > math.Pi/1023 ||
			degreesApart(got.Turn, want.Turn) > 0.2 {
			t.Fatalf("%+v became %+v", want, got)
		}
	})
}

func TestDirectionsBlendTheShortWayRound(t *testing.T) {
	turn := func(angle float64) geom.Quat { return geom.AxisAngle(geom.V3(0, 1, 0), angle) }
	g := &riposte.Game[showcase, struct{}]{Name: "showcase", Step: func(s *riposte.Sim[showcase, struct{}]) {
		it := s.World.It.Edit()
		it.Heading, it.Turn = float64(s.Tick)/5, turn(float64(s.Tick)/5)
	}}
	m := ripostetest.NewMatch(t, g, ripostetest.FrameRate(144))
	m.OnFrame(0, func(v *riposte.View[showcase]) {
		it := v.World.It.Get()
		if math.Abs(geom.WrapAngle(it.Heading-v.Remote/5)) > 0.01 || degreesApart(it.Turn, turn(v.Remote/5)) > 0.5 {
			t.Fatalf("at tick %v the heading is %v and the rotation %v", v.Remote, it.Heading, it.Turn)
		}
	})
	m.Run(3 * time.Second)
}

func TestValuesThatAreNoNumbersAreReportedAndNeverSent(t *testing.T) {
	reports := 0
	m := ripostetest.NewMatch(t, &riposte.Game[showcase, struct{}]{Name: "showcase"},
		ripostetest.Config(riposte.AuthorityConfig{Report: func(error) { reports++ }}))
	want := m.World().It.Get()
	for _, spoil := range []func(*everything){
		func(e *everything) { e.Double = math.NaN() },
		func(e *everything) { e.Place.Y = math.NaN() },
		func(e *everything) { e.Heading = math.Inf(1) },
		func(e *everything) { e.Turn.W = math.NaN() },
	} {
		spoil(m.World().It.Edit())
		m.Run(200 * time.Millisecond)
	}
	if got := m.View(0).It.Get(); got != want || reports != 4 {
		t.Fatalf("after %d reports the client has %+v", reports, got)
	}
}
