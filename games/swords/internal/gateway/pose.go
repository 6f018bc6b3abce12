package gateway

import (
	"time"

	"github.com/riposte-net/riposte"
	pb "github.com/riposte-net/riposte/games/swords/internal/gateway/swordspb"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// bodyOf leaves a missing part with a zero quaternion, which package vr takes for lost tracking.
func bodyOf(s *pb.PlayerState) (b vr.Body) {
	b.Head = poseOf(s.GetHead().GetPosition(), s.GetHead().GetOrientation())
	for side, hand := range [...]*pb.Hand{vr.Left: s.GetLeftHand(), vr.Right: s.GetRightHand()} {
		to := &b.Hands[side]
		to.Pose = poseOf(hand.GetPosition(), hand.GetOrientation())
		for finger, curl := range hand.GetCurls()[:min(len(hand.GetCurls()), len(to.Curls))] {
			to.Curls[finger] = geom.Clamp(float64(curl), 0, 1)
		}
	}
	return b
}

func poseOf(p *pb.Vector3, q *pb.Quaternion) vr.Pose {
	return vr.Pose{
		Pos: geom.V3(float64(p.GetX()), float64(p.GetY()), float64(p.GetZ())),
		Rot: geom.Quat{X: float64(q.GetX()), Y: float64(q.GetY()), Z: float64(q.GetZ()), W: float64(q.GetW())},
	}
}

func stateOf(id riposte.PlayerID, b vr.Body, at time.Duration) *pb.PlayerState {
	return &pb.PlayerState{
		Id:           uint32(id),
		Head:         &pb.Head{Position: vectorOf(b.Head.Pos), Orientation: quaternionOf(b.Head.Rot)},
		LeftHand:     handOf(b.Hands[vr.Left]),
		RightHand:    handOf(b.Hands[vr.Right]),
		Microseconds: new(uint64(at.Microseconds())),
	}
}

func handOf(h vr.Hand) *pb.Hand {
	hand := &pb.Hand{Position: vectorOf(h.Pos), Orientation: quaternionOf(h.Rot)}
	if h.Curls != (vr.Hand{}).Curls {
		for _, curl := range h.Curls {
			hand.Curls = append(hand.Curls, float32(curl))
		}
	}
	return hand
}

func vectorOf(v geom.Vec3) *pb.Vector3 {
	return &pb.Vector3{X: float32(v.X), Y: float32(v.Y), Z: float32(v.Z)}
}

func quaternionOf(q geom.Quat) *pb.Quaternion {
	return &pb.Quaternion{X: float32(q.X), Y: float32(q.Y), Z: float32(q.Z), W: float32(q.W)}
}
