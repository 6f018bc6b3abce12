package gateway

import (
	"net/netip"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/enet"
	pb "github.com/riposte-net/riposte/games/swords/internal/gateway/swordspb"
	"github.com/riposte-net/riposte/games/swords/internal/rules"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/vr"
)

// A testMatch is an authority, its gateway and ENet clients, on an in-memory link in a synctest bubble.
type testMatch struct {
	*testing.T
	authority *riposte.Authority[rules.World, rules.Input]
	gateway   *Gateway
	wire      transport.Link
	enet      *enet.Host
	callers   map[*enet.Peer]*caller
	began     time.Time
}

// A caller is a client of another engine.
type caller struct {
	*testMatch
	peer      *enet.Peer
	connected bool
	hungUp    bool
	got       []*pb.Packet

	pose    func(t float64) vr.Body // in its tracking space
	obeys   bool
	rig     vr.Rig
	applied uint32
	untimed bool
}

// callersAddress is only ever a label on packets in memory.
var callersAddress = netip.MustParseAddrPort("127.0.0.9:1234")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newTestMatch(t *testing.T, config riposte.AuthorityConfig, settings rules.Settings) *testMatch {
	var net netsim.Conditions
	config.Report = func(err error) { t.Error(err) }
	inside, outside, _ := play.Pipe()
	h := &testMatch{T: t, callers: map[*enet.Peer]*caller{}, began: time.Now()}
	h.authority, h.gateway = must(riposte.NewAuthority(rules.Game(), config)), must(New(rules.Game(), inside))
	if net.UnmarshalText([]byte("rtt=80ms,jitter=10ms,loss=3%")) != nil || h.authority.World().Open(settings) != nil {
		t.Fatal("bad settings")
	}
	h.wire, h.enet = netsim.Client(outside, net, 1, time.Now), must(enet.NewHost(enet.Config{}, h.handle))
	return h
}

func (h *testMatch) handle(e enet.Event) {
	switch c := h.callers[e.Peer]; e.Kind {
	case enet.Connected:
		c.connected = true
	case enet.Disconnected:
		c.hungUp = true
	case enet.Received:
		packet := new(pb.Packet)
		if err := proto.Unmarshal(e.Data, packet); err != nil {
			h.Fatal(err)
		}
		c.got = append(c.got, packet)
		if fix := packet.GetCorrection(); fix != nil && c.obeys {
			c.rig = then(c.rig, vr.Rig{Pos: poseOf(fix.GetShift(), nil).Pos, Yaw: float64(fix.GetYaw())})
			c.applied = fix.GetNumber()
		}
	}
}

func (h *testMatch) step() {
	time.Sleep(time.Second / rules.TickRate)
	_ = h.wire.Receive(h.enet.Receive)
	for _, c := range h.callers {
		if c.pose != nil && c.connected {
			since := time.Since(h.began)
			state := stateOf(0, c.rig.Apply(c.pose(since.Seconds())), since)
			state.Correction = c.applied
			if c.untimed {
				state.Microseconds = nil
			}
			packet := &pb.Packet{Kind: &pb.Packet_PlayerState{PlayerState: state}}
			_ = c.peer.Send(0, enet.Unreliable, must(proto.Marshal(packet)))
		}
	}
	h.enet.Flush(time.Now(), h.wire.Send)
	_ = h.wire.Flush()
	_ = h.gateway.Receive(h.authority.Receive)
	h.authority.Update(time.Now(), h.gateway.Send)
	_ = h.gateway.Flush()
}

func (h *testMatch) run(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		h.step()
	}
}

func (h *testMatch) until(what string, done func() bool) {
	h.Helper()
	for end := time.Now().Add(15 * time.Second); !done(); h.step() {
		if time.Now().After(end) {
			h.Fatal("waited in vain until", what)
		}
	}
}

func (h *testMatch) dial(code uint32) *caller {
	c := &caller{testMatch: h, peer: must(h.enet.Connect(transport.Addr{Remote: callersAddress}, code))}
	h.callers[c.peer] = c
	h.until("it connects", func() bool { return c.connected })
	return c
}

// enter connects, and waits for the server's first word.
func (h *testMatch) enter() *caller {
	c := h.dial(0)
	h.until("it is answered", func() bool { return len(c.got) > 0 })
	return c
}

func (c *caller) id() riposte.PlayerID { return riposte.PlayerID(c.got[0].GetConnection().GetId()) }

func (c *caller) send(packet *pb.Packet) {
	if err := c.peer.Send(0, enet.Reliable, must(proto.Marshal(packet))); err != nil {
		c.Fatal(err)
	}
}

func (c *caller) judged() geom.Vec3 {
	sample, _ := c.authority.World().Poses.Judged(c.id())
	return sample.Head.Pos
}

// all returns the messages of one kind that a caller has had.
func all[M any](c *caller, get func(*pb.Packet) *M) (messages []*M) {
	for _, packet := range c.got {
		if m := get(packet); m != nil {
			messages = append(messages, m)
		}
	}
	return messages
}

func last[M any](c *caller, get func(*pb.Packet) *M) *M {
	if messages := all(c, get); len(messages) > 0 {
		return messages[len(messages)-1]
	}
	return nil
}

// awaitDisconnect waits for the server to hang up, and returns its last word.
func (c *caller) awaitDisconnect() *pb.Connection {
	c.Helper()
	c.until("it is disconnected", func() bool { return c.hungUp })
	return last(c, (*pb.Packet).GetConnection)
}
