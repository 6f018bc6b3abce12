package vr_test

import (
	"math"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/vr"
)

type (
	world struct{ Poses vr.Poses }
	view  = riposte.View[world]
	sim   = riposte.Sim[world, struct{}]
)

const (
	clean = "rtt=100ms"
	lossy = "rtt=100ms,jitter=10ms,loss=2%"
	frame = time.Second / 90
	ms    = time.Millisecond
	wallZ = -3.0 // a wall of no thickness runs along x there
)

// newGame stands its players 2 m apart along x, facing the wall.
func newGame() *riposte.Game[world, struct{}] {
	return &riposte.Game[world, struct{}]{
		Name: "poses", Version: "1", TickRate: 90, SnapshotRate: 15, InputRate: 15, MaxSpectators: 1,
		Configure: func(w *world) {
			w.Poses.Configure(vr.Config{Clearance: func(p geom.Vec3) float64 { return min(math.Abs(p.Z-wallZ), 3-p.Y) }})
		},
		Join: func(s *sim, id riposte.PlayerID) { s.World.Poses.Place(id, geom.V3(2*float64(id.Seat()), 0, 0), 0) },
		Step: func(s *sim) { s.World.Poses.Step(s) },
	}
}

// match has player 0 wear a headset that the test moves, and player 1 stand by.
type match struct {
	*ripostetest.Match[world, struct{}]
	t *testing.T

	tracker func(seconds float64) vr.Body // since the last call of play
	since   time.Duration
	own     vr.Own

	judged   []judged
	offences vr.Faults
}

type judged struct {
	vr.Sample
	heard time.Time
}

func newMatch(t *testing.T, net string, options ...ripostetest.Option) *match {
	t.Helper()
	m := &match{t: t, Match: ripostetest.NewMatch(t, newGame(), append(options, ripostetest.Net(net))...)}
	m.Join()
	m.OnFrame(0, m.track)
	m.OnFrame(1, standBy)
	m.Authority().OnTick(func() {
		for _, s := range m.World().Poses.Moves(m.ID(0)) {
			m.judged = append(m.judged, judged{s, m.Now()})
		}
		for _, faults := range m.World().Poses.Offenders() {
			m.offences |= faults
		}
	})
	m.play(2*time.Second, swinging)
	m.play(500*ms, standing)
	m.judged = nil
	return m
}

func (m *match) track(v *view) {
	poses := &v.World.Poses
	m.own = poses.Track(v.Me, poses.Now(), m.tracker((poses.Now() - m.since).Seconds()))
}

func (m *match) play(d time.Duration, tracker func(seconds float64) vr.Body) {
	m.tracker, m.since = tracker, m.View(0).Poses.Now()
	m.Run(d)
}

func standBy(v *view) { v.World.Poses.Track(v.Me, v.World.Poses.Now(), standing(0)) }

func swingBy(v *view) {
	v.World.Poses.Track(v.Me, v.World.Poses.Now(), swinging(v.World.Poses.Now().Seconds()))
}

func standing(float64) vr.Body { return vr.Standing(geom.Vec3{}, 0) }

// swinging moves the right hand at up to 5 m/s, and the tip of its sword at 17.
func swinging(seconds float64) vr.Body {
	b, swing := standing(0), math.Sin(4*math.Pi*seconds)
	b.Hands[vr.Right].Pos.X += 0.4 * swing
	b.Hands[vr.Right].Rot = geom.AxisAngle(geom.V3(0, 1, 0), -swing)
	return b
}

func shifted(b vr.Body, x, y, z float64) vr.Body { return vr.Rig{Pos: geom.V3(x, y, z)}.Apply(b) }

func tip(b vr.Body) geom.Vec3 { return b.Hands[vr.Right].Point(geom.V3(0, 0, -1)) }

func (m *match) head() geom.Vec3 {
	s, _ := m.World().Poses.Judged(m.ID(0))
	return s.Head.Pos
}

func (m *match) seen() vr.Avatar {
	d, _ := m.View(1).Poses.Drawn(m.ID(0))
	return d
}

func (m *match) wantNoneClamped() {
	m.t.Helper()
	for _, s := range m.judged {
		if s.Clamped {
			m.t.Fatalf("a sample with its head at %v was clamped for %v", s.Head.Pos, s.Faults)
		}
	}
	if len(m.judged) == 0 || m.offences != 0 || m.own.Corrections != 0 {
		m.t.Fatalf("%d samples led to %d corrections, and offences %q", len(m.judged), m.own.Corrections, m.offences)
	}
}

// wantAgreement checks that the owner, the authority and the other player have the head in one place.
func (m *match) wantAgreement() {
	m.t.Helper()
	if own, seen := m.own.Body.Head.Pos, m.seen().Head.Pos; own.Dist(m.head()) > 0.01 || seen.Dist(m.head()) > 0.01 {
		m.t.Fatalf("the head is at %v for its owner, %v for the authority and %v for the other", own, m.head(), seen)
	}
}
