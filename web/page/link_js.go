package page

import (
	"crypto/rand"
	"errors"
	"strings"
	"syscall/js"
	"time"

	"github.com/riposte-net/riposte/internal/inbox"
	"github.com/riposte-net/riposte/transport"
)

const (
	maxQueued   = 256      // packets that wait for the next frame
	maxBuffered = 16 << 10 // bytes that the browser may hold unsent before packets are dropped
)

// serverAddr stands for the page's server, the only peer there is.
var serverAddr = transport.Addr{Via: 1}

var (
	errUnreachable = errors.New("cannot connect to the server: it is down, or has too many visitors")
	errLost        = errors.New("the connection to the server was lost")
	uint8Array     = window.Get("Uint8Array")
)

// A link opens a WebSocket and a data channel at once, and sends on the best that works. The server takes both for
// one session, so play starts without waiting for WebRTC, and survives losing it.
type link struct {
	socket, channel carrier
	peer            js.Value // the RTCPeerConnection
	arrived         *inbox.Inbox
	onPacket        func()
	everOpen        bool

	scratch [transport.MaxPacket]byte
	staging js.Value // a Uint8Array; send copies out of it
}

// A carrier is a WebSocket or an RTCDataChannel, which have the same methods and events.
type carrier struct {
	js.Value
	open, dead bool
}

// dial starts both carriers. It calls onPacket after each arrival.
func dial(onPacket func()) *link {
	l := &link{arrived: inbox.New(maxQueued), onPacket: onPacket, staging: uint8Array.New(transport.MaxPacket)}
	query := "?session=" + rand.Text()
	l.socket.dead = try(func() {
		url := window.Get("URL").New("socket"+query, window.Get("location").Get("href")).Get("href").String()
		l.watch(&l.socket, window.Get("WebSocket").New("ws"+strings.TrimPrefix(url, "http")))
	}) != nil
	go func() {
		if try(func() { l.negotiate("rtc" + query) }) != nil {
			l.channel.dead = true
		}
	}()
	return l
}

// negotiate sends its offer without waiting for candidates: the server learns the address from the first check.
func (l *link) negotiate(url string) {
	l.peer = window.Get("RTCPeerConnection").New()
	l.watch(&l.channel, l.peer.Call("createDataChannel", "riposte",
		map[string]any{"negotiated": true, "id": 0, "ordered": false, "maxRetransmits": 0}))
	on(l.peer, "connectionstatechange", func(js.Value) {
		state := l.peer.Get("connectionState").String()
		l.channel.open = state == "connected" && l.channel.Get("readyState").String() == "open"
		l.channel.dead = l.channel.dead || state == "failed"
	})
	offer := await(l.peer.Call("createOffer"))
	await(l.peer.Call("setLocalDescription", offer))
	reply := await(window.Call("fetch", url, map[string]any{"method": "POST", "body": offer.Get("sdp")}))
	// A refusal is no SDP, so this throws.
	await(l.peer.Call("setRemoteDescription", map[string]any{"type": "answer", "sdp": await(reply.Call("text"))}))
}

func (l *link) watch(c *carrier, value js.Value) {
	c.Value = value
	c.Set("binaryType", "arraybuffer")
	on(value, "open", func(js.Value) { c.open, l.everOpen = true, true })
	on(value, "close", func(js.Value) { c.open, c.dead = false, true })
	on(value, "message", func(event js.Value) {
		data := event.Get("data")
		if data.Type() != js.TypeObject {
			return
		}
		n := js.CopyBytesToGo(l.scratch[:], uint8Array.New(data))
		l.arrived.Put(transport.Packet{Addr: serverAddr, Data: l.scratch[:n], At: time.Now()})
		l.onPacket()
	})
}

// best returns the carrier to send on and its name, or nil if none is open.
func (l *link) best() (*carrier, string) {
	switch {
	case l.channel.open:
		return &l.channel, "webrtc"
	case l.socket.open:
		return &l.socket, "websocket"
	}
	return nil, ""
}

func (l *link) Receive(deliver func(transport.Packet)) error {
	l.arrived.Drain(deliver)
	return l.Flush()
}

func (l *link) Send(p transport.Packet) {
	c, _ := l.best()
	if c == nil || c.Get("bufferedAmount").Int() > maxBuffered {
		return
	}
	n := js.CopyBytesToJS(l.staging, p.Data)
	// A channel throws if it has closed and its event is still to come. That is loss.
	_ = try(func() { c.Call("send", l.staging.Call("subarray", 0, n)) })
}

func (l *link) Flush() error {
	switch {
	case !l.socket.dead || !l.channel.dead:
		return nil
	case l.everOpen:
		return errLost
	}
	return errUnreachable
}

func (l *link) Close() error {
	for _, value := range []js.Value{l.socket.Value, l.peer} {
		if value.Truthy() {
			value.Call("close")
		}
	}
	return nil
}
