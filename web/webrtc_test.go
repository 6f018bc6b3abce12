package web

import (
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"

	"github.com/riposte-net/riposte/internal/net/rtc"
	"github.com/riposte-net/riposte/transport"
)

// badPath delays and loses what the server writes, once it is told to.
type badPath struct {
	net.PacketConn
	mu     sync.Mutex
	random *rand.Rand
	loss   float64
	delay  time.Duration
}

func (b *badPath) set(loss float64, delay time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.loss, b.delay = loss, delay
}

func (b *badPath) WriteTo(data []byte, to net.Addr) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if kept := string(data); b.random.Float64() >= b.loss {
		time.AfterFunc(b.delay, func() { _, _ = b.PacketConn.WriteTo([]byte(kept), to) })
	}
	return len(data), nil
}

func startRTC(t *testing.T) (fixture, *badPath) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	const seed = 1
	t.Log("seed", seed)
	path := &badPath{PacketConn: conn, random: rand.New(rand.NewPCG(seed, 0))}
	return start(t, Config{UDP: path}), path
}

// connect does what a page does, and returns the open channel.
func (f fixture) connect(session int, onMessage func(string)) *webrtc.DataChannel {
	f.t.Helper()
	must := func(err error) {
		f.t.Helper()
		if err != nil {
			f.t.Fatal(err)
		}
	}
	var settings webrtc.SettingEngine
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetIPFilter(net.IP.IsLoopback)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	peer, err := webrtc.NewAPI(webrtc.WithSettingEngine(settings)).NewPeerConnection(webrtc.Configuration{})
	must(err)
	f.t.Cleanup(func() { peer.Close() })
	channel, err := peer.CreateDataChannel("riposte", &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(0)),
	})
	must(err)
	channel.OnMessage(func(m webrtc.DataChannelMessage) { onMessage(string(m.Data)) })
	offer, err := peer.CreateOffer(nil)
	must(err)
	must(peer.SetLocalDescription(offer))
	status, sdp := f.request("POST", "/rtc"+sessionQuery(session), offer.SDP)
	if status != http.StatusOK || !strings.Contains(sdp, "a=ice-lite") {
		f.t.Fatalf("status %d: %s", status, sdp)
	}
	must(peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeAnswer, SDP: sdp}))
	until(f.t, "the channel to open", func() bool { return channel.ReadyState() == webrtc.DataChannelStateOpen })
	return channel
}

func TestAPageMovesBetweenCarriersAsOnePeer(t *testing.T) {
	f, _ := startRTC(t)
	conn, _ := f.dial(1, f.url)
	addr := f.hear("by socket", f.writer(conn))
	var answered atomic.Bool
	channel := f.connect(1, func(string) { answered.Store(true) })
	if from := f.hear("by channel", channel.Send); from != addr {
		t.Fatalf("the page was %v and is now %v", addr, from)
	}
	until(t, "a reply on the channel", func() bool {
		f.Send(transport.Packet{Addr: addr, Data: []byte("reply")})
		return answered.Load()
	})
	_ = channel.Close()
	until(t, "a reply on the socket again", func() bool {
		f.Send(transport.Packet{Addr: f.hear("by socket again", f.writer(conn)), Data: []byte("back")})
		_, data, _ := conn.Read(t.Context())
		return string(data) == "back"
	})
}

func TestALossyChannelDropsTheExcessAndGoesOn(t *testing.T) {
	f, path := startRTC(t)
	var latest atomic.Value
	channel := f.connect(1, func(text string) { latest.Store(text) })
	addr := f.hear("hello", channel.Send)
	s := f.sessions.at(addr)
	s.mu.Lock()
	reply := s.reply.(channelCarrier)
	s.mu.Unlock()
	for _, loss := range []float64{0.06, 1} {
		path.set(loss, 100*time.Millisecond)
		for range 75 {
			for range 3 {
				f.Send(transport.Packet{Addr: addr, Data: make([]byte, 834)})
			}
			time.Sleep(20 * time.Millisecond)
			if held := reply.channel.BufferedAmount(); held > rtc.MaxUnacknowledged+transport.MaxPacket {
				t.Fatalf("at loss %v the channel holds %d bytes", loss, held)
			}
		}
		// A browser's player must hear something while the excess is still being offered.
		if loss < 1 {
			until(t, "delivery under load", func() bool {
				f.Send(transport.Packet{Addr: addr, Data: make([]byte, 834)})
				text, _ := latest.Load().(string)
				return len(text) == 834
			})
		}
	}
	path.set(0.06, 100*time.Millisecond)
	until(t, "delivery to resume", func() bool {
		f.Send(transport.Packet{Addr: addr, Data: []byte("fresh")})
		return latest.Load() == "fresh"
	})
}

func TestBadOffersAreRefusedAndLeaveNothing(t *testing.T) {
	f, _ := startRTC(t)
	for _, c := range []struct {
		query, offer, origin string
		want                 int
	}{
		{sessionQuery(1), "not SDP", f.url, 400},
		{sessionQuery(2), "", f.url, 400},
		{sessionQuery(3), strings.Repeat("x", maxOffer+1), f.url, 413},
		{sessionQuery(4), "", "https://other.example", 403},
		{"?session=short", "", f.url, 400},
	} {
		if status, text := f.request("POST", "/rtc"+c.query, c.offer, "Origin", c.origin); status != c.want {
			t.Errorf("%s: status %d (%s), want %d", c.query, status, text, c.want)
		}
	}
	until(t, "the sessions to end", func() bool { return f.Sessions() == 0 })
}
