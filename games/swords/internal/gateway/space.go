package gateway

import (
	"time"

	"github.com/riposte-net/riposte/enet"
	pb "github.com/riposte-net/riposte/games/swords/internal/gateway/swordspb"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/vr"
)

// remembered is how many corrections a client may be behind with. They come at most once a frame.
const remembered = 128

// A space makes up for the corrections that a guest has not applied: those on their way, or all if it ignores them.
type space struct {
	number uint32             // of the last correction
	totals [remembered]vr.Rig // what the corrections up to each number come to

	head       geom.Vec3 // as last submitted
	at         time.Duration
	placements int
	faults     vr.Faults
}

// then returns the motion that is a followed by b.
func then(a, b vr.Rig) vr.Rig {
	return vr.Rig{Pos: turned(a.Pos, b.Yaw).Add(b.Pos), Yaw: geom.WrapAngle(a.Yaw + b.Yaw)}
}

func inverse(r vr.Rig) vr.Rig { return vr.Rig{Pos: turned(r.Pos, -r.Yaw).Scale(-1), Yaw: -r.Yaw} }

func turned(v geom.Vec3, yaw float64) geom.Vec3 {
	return geom.AxisAngle(geom.V3(0, 1, 0), yaw).Rotate(v)
}

// since returns what the corrections after a given one come to, and whether that is known.
func (s *space) since(applied uint32) (vr.Rig, bool) {
	total := s.totals[s.number%remembered]
	if applied == 0 {
		return total, true
	}
	return then(inverse(s.totals[applied%remembered]), total), applied <= s.number && s.number-applied < remembered
}

func (g *guest) correct(by vr.Rig, faults vr.Faults) {
	s := &g.space
	s.totals[(s.number+1)%remembered] = then(s.totals[s.number%remembered], by)
	s.number++
	g.send(enet.Reliable, &pb.Packet{Kind: &pb.Packet_Correction{Correction: &pb.Correction{
		Number: s.number, Yaw: float32(by.Yaw), Shift: vectorOf(by.Pos), Faults: faults.String(),
	}}})
}

// track passes on the authority's verdicts, and then submits the poses that have come.
func (g *guest) track(v *view) {
	poses, s := &v.World.Poses, &g.space
	own := poses.Mine(g.id)
	if shift := own.Body.Head.Pos.Sub(s.head); s.placements > 0 && own.Placements == s.placements {
		if shift != (geom.Vec3{}) || own.Faults&^s.faults != 0 {
			g.correct(vr.Rig{Pos: shift}, own.Faults)
		}
		s.faults = own.Faults
	}
	for i, state := range g.poses {
		if at, ok := s.timeOf(state, poses.Now(), i == len(g.poses)-1); ok {
			g.submit(poses, state, at)
		}
	}
	s.head = poses.Mine(g.id).Body.Head.Pos
}

// timeOf returns when a pose was tracked, and whether it is news. Of several that come at once with no time, one is.
func (s *space) timeOf(state *pb.PlayerState, now time.Duration, newest bool) (time.Duration, bool) {
	// Package vr takes times of a modest size, and copes with a clock that is set back, as this one is once a week.
	const wrap = uint64(7 * 24 * time.Hour / time.Microsecond)
	if state.Microseconds == nil {
		return now, newest
	}
	at := time.Duration(state.GetMicroseconds()%wrap) * time.Microsecond
	if at < s.at && s.at-at < time.Second {
		return 0, false // it was overtaken
	}
	s.at = at
	return at, true
}

func (g *guest) submit(poses *vr.Poses, state *pb.PlayerState, at time.Duration) {
	owed, known := g.space.since(state.GetCorrection())
	if !known {
		return
	}
	body := owed.Apply(bodyOf(state))
	if own := poses.Mine(g.id); own.Placements != g.space.placements {
		// The game has moved the player. By how much is known only now, from where their head is.
		if !tracked(body.Head) {
			return
		}
		move := then(inverse(footing(body.Head)), footing(own.Body.Head))
		g.space.placements, body = own.Placements, move.Apply(body)
		g.correct(move, 0)
	}
	poses.Submit(g.id, at, body)
}

// footing returns the motion that takes a player who stands at the origin to where a head is.
func footing(head vr.Pose) vr.Rig { return vr.Rig{Pos: rules.Level(head.Pos), Yaw: head.Yaw()} }

// tracked is false of a pose that has a NaN, or is so far away that moving it would lose its precision.
func tracked(p vr.Pose) bool { return p.Pos.Len() < 1000 && p.Rot.Len() > 0.5 && p.Rot.Len() < 2 }
