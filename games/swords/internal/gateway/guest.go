package gateway

import (
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/enet"
	pb "github.com/riposte-net/riposte/games/swords/internal/gateway/swordspb"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/transport"
)

// maxWaiting bounds the poses, and the frames of speech, that wait for a guest's next frame. The rest are dropped.
const maxWaiting = 8

// authority is the address by which the guests' clients know it.
var authority = transport.Addr{Via: 1}

type view = riposte.View[rules.World]

// A guest is an ENet client, and the Riposte client that stands for it.
type guest struct {
	game   *riposte.Game[rules.World, rules.Input]
	peer   *enet.Peer
	addr   transport.Addr // its own IP address, so that bans apply
	since  time.Time
	client *riposte.Client[rules.World, rules.Input] // nil until it asks to join
	id     riposte.PlayerID                          // 0 until it has been told
	gone   bool

	poses  []*pb.PlayerState
	speech [][]byte
	space  space

	// What it has been told.
	others map[riposte.PlayerID]*knownPlayer
	round  rules.Round

	message []byte // scratch
}

func newGuest(game *riposte.Game[rules.World, rules.Input], peer *enet.Peer, serial uint64) *guest {
	return &guest{
		game: game, peer: peer, addr: transport.Addr{Remote: peer.Addr().Remote, Via: serial}, since: time.Now(),
		others: map[riposte.PlayerID]*knownPlayer{},
	}
}

func (g *guest) join(request *pb.Join) {
	client, err := riposte.NewClient(g.game, riposte.ClientConfig{
		Server: authority, Name: request.GetName(), Password: request.GetPassword(),
	})
	if err != nil {
		g.dismiss(err.Error())
		return
	}
	g.client = client
}

// hear takes a guest's packet. No id in it is read: the authority knows the sender by their connection.
func (g *guest) hear(packet *pb.Packet) {
	switch kind := packet.GetKind().(type) {
	case *pb.Packet_Join:
		if g.client == nil && !g.gone {
			g.join(kind.Join)
		}
	case *pb.Packet_PlayerState:
		if g.id != 0 && len(g.poses) < maxWaiting {
			g.poses = append(g.poses, kind.PlayerState)
		}
	case *pb.Packet_Speech:
		if g.id != 0 && len(g.speech) < maxWaiting {
			g.speech = append(g.speech, kind.Speech.GetData())
		}
	}
}

// serve runs one frame of the guest's client.
func (g *guest) serve(now time.Time, deliver func(transport.Packet)) {
	if g.client == nil {
		if now.Sub(g.since) > joinTime {
			g.dismiss("no Join came: send one, or connect with 0 as ENet's data")
		}
		return
	}
	if v := g.client.Frame(now, rules.Input{}); v != nil && !g.gone {
		g.report(v)
		g.track(v)
		for _, frame := range g.speech {
			_ = v.World.Voice.Say(frame) // a frame that is empty or too long is as good as lost
		}
		g.poses, g.speech = g.poses[:0], g.speech[:0]
	}
	g.client.Flush(now, func(p transport.Packet) { deliver(transport.Packet{Addr: g.addr, Data: p.Data, At: now}) })
	if err := g.client.Err(); err != nil {
		g.dismiss(err.Error())
	}
}

// dismiss tells the guest why it cannot play, and disconnects it.
func (g *guest) dismiss(reason string) {
	if g.gone {
		return
	}
	state := pb.Connection_DISCONNECTED
	if g.id == 0 {
		state = pb.Connection_REFUSED
	}
	g.leave()
	g.announce(g.id, state, reason)
	g.peer.Disconnect(0)
}

// leave gives up the seat. ENet has no way to prove that a later connection is the same player's, so none is kept.
func (g *guest) leave() {
	g.gone = true
	if g.client != nil {
		g.client.Close()
	}
}

func (g *guest) done() bool { return g.gone && (g.client == nil || g.client.Done()) }

func (g *guest) announce(id riposte.PlayerID, state pb.Connection_State, message string) {
	g.send(enet.Reliable, &pb.Packet{Kind: &pb.Packet_Connection{
		Connection: &pb.Connection{Id: uint32(id), State: state, Message: strings.ToValidUTF8(message, "")},
	}})
}

// send disconnects a guest that is too far behind to be told what it must not miss.
func (g *guest) send(delivery enet.Delivery, packet *pb.Packet) {
	var err error
	g.message, err = (proto.MarshalOptions{}).MarshalAppend(g.message[:0], packet)
	if err == nil {
		err = g.peer.Send(0, delivery, g.message)
	}
	if errors.Is(err, enet.ErrBusy) && delivery == enet.Reliable {
		g.leave()
		g.peer.Disconnect(0)
	}
}
