package gateway

import (
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/enet"
	pb "github.com/riposte-net/riposte/games/swords/internal/gateway/swordspb"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/internal/testing/fuzztest"
	"github.com/riposte-net/riposte/vr"
)

// offCentre stands somewhere in its own room, facing +x, and has walked so far.
func offCentre(walked float64) vr.Body { return vr.Standing(geom.V3(1+walked, 0, 2), -math.Pi/2) }

func still(float64) vr.Body { return offCentre(0) }

func (h *testMatch) seconds() float64 { return time.Since(h.began).Seconds() }

func TestGuestWalksOnFromItsStartWhetherOrNotItTakesCorrections(t *testing.T) {
	for name, kind := range map[string]caller{"obedient": {obeys: true}, "minimal": {untimed: true}} {
		t.Run(name, func(t *testing.T) {
			inMatch(t, riposte.AuthorityConfig{}, func(h *testMatch) {
				ann, bob := h.enter(), h.enter()
				from := h.seconds() + 1
				ann.obeys, ann.untimed = kind.obeys, kind.untimed
				ann.pose = func(t float64) vr.Body { return offCentre(geom.Clamp(2*(t-from), 0, 2)) }
				h.run(3 * time.Second)
				want, seen := geom.V3(0, rules.EyeHeight, 0.5), last(bob, (*pb.Packet).GetPlayerState)
				if seen.GetId() != 1 || bodyOf(seen).Head.Pos.Dist(want) > 0.01 {
					h.Errorf("Bob sees %v, want Ann at %v", seen, want)
				}
				if fixes := all(ann, (*pb.Packet).GetCorrection); len(fixes) != 1 || fixes[0].GetFaults() != "" {
					h.Errorf("Ann had the corrections %v, want only her placement", fixes)
				}
				if own := ann.rig.Apply(offCentre(2)).Head.Pos; ann.obeys && own.Dist(want) > 0.01 {
					h.Errorf("Ann sees herself at %v", own)
				}
			})
		})
	}
}

func TestGuestsPosesAreJudged(t *testing.T) {
	inMatch(t, riposte.AuthorityConfig{}, func(h *testMatch) {
		ann := h.enter()
		ann.obeys, ann.pose = true, still
		h.run(time.Second)
		start := ann.judged()
		expect := func(fault string) {
			h.Helper()
			h.run(time.Second)
			told := slices.ContainsFunc(all(ann, (*pb.Packet).GetCorrection), func(c *pb.Correction) bool {
				return strings.Contains(c.GetFaults(), fault)
			})
			own, judged := ann.rig.Apply(ann.pose(0)).Head.Pos, ann.judged()
			if !told || judged.Dist(start) > 0.1 || own.Dist(judged) > 0.02 {
				h.Errorf("%q told: %v; was at %v, is judged at %v, sees herself at %v", fault, told, start, judged, own)
			}
		}
		ann.pose = func(float64) vr.Body { return offCentre(2) }
		expect("a head too fast")
		ann.pose = func(float64) vr.Body {
			b := offCentre(2)
			b.Hands[vr.Right].Pos.X += 3
			return b
		}
		expect("a hand out of reach")
	})
}

func TestGuestsFightARound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := newTestMatch(t, riposte.AuthorityConfig{}, rules.Settings{Wins: 1, RoundTime: time.Minute})
		ann, bob := h.enter(), h.enter()
		ann.obeys, ann.pose = true, still
		h.until("the round begins", func() bool {
			return last(ann, (*pb.Packet).GetRound).GetPhase() == pb.Round_FIGHTING
		})
		from := h.seconds()
		ann.pose = func(t float64) vr.Body {
			b := offCentre(min(2*(t-from), 3.8))
			b.Hands[vr.Right].Pos = b.Head.Point(geom.V3(0, 0, -0.4))
			b.Hands[vr.Right].Rot = b.Head.Rot.Mul(geom.AxisAngle(geom.V3(0, 1, 0), 1.4*math.Cos(5*t)))
			return b
		}
		h.until("it ends", func() bool { return last(bob, (*pb.Packet).GetRound).GetFinal() })
		h.run(time.Second)
		hit := last(bob, (*pb.Packet).GetHit)
		lost := slices.ContainsFunc(all(ann, (*pb.Packet).GetFighter), func(f *pb.Fighter) bool {
			return f.GetId() == 2 && f.GetHealth() == 0
		})
		winner := last(ann, (*pb.Packet).GetRound).GetWinner()
		if hit.GetAttacker() != 1 || hit.GetVictim() != 2 || !lost || winner != 1 {
			t.Errorf("the last hit was %v; Ann saw Bob fall: %v", hit, lost)
		}
	})
}

func TestSpeechIsStampedWithItsSpeaker(t *testing.T) {
	inMatch(t, riposte.AuthorityConfig{}, func(h *testMatch) {
		ann, bob, cat := h.enter(), h.enter(), h.enter()
		for range 10 {
			forged := &pb.Speech{Id: uint32(cat.id()), Data: []byte("I yield")}
			ann.send(&pb.Packet{Kind: &pb.Packet_Speech{Speech: forged}})
			h.run(20 * time.Millisecond)
		}
		h.run(time.Second)
		heard := all(bob, (*pb.Packet).GetSpeech)
		for _, s := range heard {
			if s.GetId() != uint32(ann.id()) || string(s.GetData()) != "I yield" || s.GetSequence() == 0 {
				h.Error(s)
			}
		}
		if echoes := len(all(ann, (*pb.Packet).GetSpeech)); len(heard) < 5 || echoes > 0 {
			h.Errorf("Bob heard %d frames, and Ann %d", len(heard), echoes)
		}
	})
}

// Whatever a guest sends, the others are sent a body that is whole and in the arena.
func FuzzPacket(f *testing.F) {
	fuzztest.LimitMinimizing(f)
	nan, far := still(0), still(0)
	nan.Head.Pos.X, nan.Hands[vr.Right].Rot.W = math.NaN(), math.Inf(1)
	far.Head.Pos.Y, far.Hands[vr.Left].Pos.Z = 900, -1e30
	odd := stateOf(7, still(0), math.MaxInt64)
	odd.LeftHand.Curls, odd.Correction = []float32{float32(math.NaN()), 9, -1, 0, 0, 0, 0}, 1
	for _, state := range []*pb.PlayerState{{}, stateOf(0, nan, 0), stateOf(0, far, 0), odd, {Correction: 1 << 31}} {
		f.Add(must(proto.Marshal(&pb.Packet{Kind: &pb.Packet_PlayerState{PlayerState: state}})))
	}
	f.Add(must(proto.Marshal(&pb.Packet{Kind: &pb.Packet_Speech{Speech: &pb.Speech{Data: make([]byte, 1010)}}})))
	f.Fuzz(func(t *testing.T, data []byte) {
		inMatch(t, riposte.AuthorityConfig{}, func(h *testMatch) {
			ann, bob := h.enter(), h.enter()
			for _, pose := range []func(float64) vr.Body{nil, still, nil} {
				_ = ann.peer.Send(0, enet.Reliable, data)
				ann.pose = pose
				h.run(300 * time.Millisecond)
			}
			for _, state := range all(bob, (*pb.Packet).GetPlayerState) {
				b := bodyOf(state)
				whole := rules.Tip(b).Dist(b.Head.Pos) < 2.5 && tracked(b.Hands[vr.Left].Pose)
				if !whole || rules.Clearance(b.Head.Pos) < 0 {
					h.Fatal(state)
				}
			}
		})
	})
}
