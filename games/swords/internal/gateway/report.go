package gateway

import (
	"cmp"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/enet"
	pb "github.com/riposte-net/riposte/games/swords/internal/gateway/swordspb"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/vr"
)

// repeatTime is how often the pose of a player who is still goes out again, in case it was lost.
const repeatTime = 100 * time.Millisecond

// A knownPlayer is what a guest has been told of a player, who may be themselves.
type knownPlayer struct {
	score  score
	body   vr.Body
	posed  time.Duration
	frames uint32 // of speech

	leaveReason string // why they are about to go
}

type score struct{ health, wins, kills int }

// report tells the guest what is new in a view.
func (g *guest) report(v *view) {
	if g.id == 0 {
		me, ok := v.Player(v.Me)
		if !ok {
			return
		}
		g.id = me.ID
		g.introduce(me)
		v.World.Voice.Tap(g.relay)
	}
	g.reportRoster(v)
	for id, f := range v.World.Fighters.All() {
		if known := g.others[id]; known != nil {
			g.reportScore(id, known, score{f.Health, f.Wins, f.Kills})
			g.reportPose(&v.World.Poses, id, known)
		}
	}
	g.reportRound(v)
	g.reportBlows(v.World)
}

func (g *guest) introduce(p riposte.Player) {
	g.others[p.ID] = &knownPlayer{score: score{health: -1}}
	g.announce(p.ID, pb.Connection_CONNECTED, p.Name)
}

// reportRoster goes by the roster, since notices run a little ahead of it. They only give the reasons.
func (g *guest) reportRoster(v *view) {
	for _, n := range v.Notices() {
		if known := g.others[n.Player]; known != nil && (n.Kind == riposte.TimedOut || n.Kind == riposte.Kicked) {
			known.leaveReason = cmp.Or(n.Reason, n.Kind.String())
		}
	}
	for id, known := range g.others {
		if _, seated := v.Player(id); !seated {
			delete(g.others, id)
			g.announce(id, pb.Connection_DISCONNECTED, cmp.Or(known.leaveReason, riposte.Left.String()))
		}
	}
	for p := range v.Players() {
		if g.others[p.ID] == nil {
			g.introduce(p)
		}
	}
}

func (g *guest) reportScore(id riposte.PlayerID, known *knownPlayer, s score) {
	if s == known.score {
		return
	}
	known.score = s
	g.send(enet.Reliable, &pb.Packet{Kind: &pb.Packet_Fighter{Fighter: &pb.Fighter{
		Id: uint32(id), Health: uint32(s.health), Wins: uint32(s.wins), Kills: uint32(s.kills),
	}}})
}

func (g *guest) reportPose(poses *vr.Poses, id riposte.PlayerID, known *knownPlayer) {
	if id == g.id {
		return
	}
	drawn, ok := poses.Drawn(id)
	if !ok || drawn.Body == known.body && poses.Now()-known.posed < repeatTime {
		return
	}
	known.body, known.posed = drawn.Body, poses.Now()
	g.send(enet.Unreliable, &pb.Packet{Kind: &pb.Packet_PlayerState{PlayerState: stateOf(id, drawn.Body, poses.Now())}})
}

func (g *guest) reportRound(v *view) {
	r := v.World.Round.Get()
	if r == g.round {
		return
	}
	g.round = r
	g.send(enet.Reliable, &pb.Packet{Kind: &pb.Packet_Round{Round: &pb.Round{
		Number: uint32(r.Number), Phase: pb.Round_Phase(r.Phase), Winner: uint32(r.Winner), Final: r.Final,
		Seconds: float32(max(r.Ends-v.Tick, 0)) / rules.TickRate,
	}}})
}

func (g *guest) reportBlows(w *rules.World) {
	for _, h := range w.Hits.All() {
		g.send(enet.Reliable, &pb.Packet{Kind: &pb.Packet_Hit{Hit: &pb.Hit{
			Attacker: uint32(h.Attacker), Victim: uint32(h.Victim), Zone: pb.Hit_Zone(h.Zone), Damage: uint32(h.Damage),
			Position: vectorOf(h.Pos),
		}}})
	}
	for _, p := range w.Parries.All() {
		g.send(enet.Reliable, &pb.Packet{Kind: &pb.Packet_Parry{Parry: &pb.Parry{
			Attacker: uint32(p.Attacker), Defender: uint32(p.Defender), Position: vectorOf(p.Pos), Clash: p.Clash,
		}}})
	}
}

// relay passes on a frame of speech as it arrives.
func (g *guest) relay(from riposte.PlayerID, frame []byte) {
	if known := g.others[from]; known != nil {
		known.frames++
		g.send(enet.Unsequenced, &pb.Packet{Kind: &pb.Packet_Speech{
			Speech: &pb.Speech{Id: uint32(from), Data: frame, Sequence: known.frames},
		}})
	}
}
