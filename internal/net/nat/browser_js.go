package nat

import (
	"fmt"
	"syscall/js"
	"time"

	"github.com/riposte-net/riposte/internal/browser/script"
	"github.com/riposte-net/riposte/internal/net/async"
	"github.com/riposte-net/riposte/internal/net/rtc"
	"github.com/riposte-net/riposte/transport"
)

// pathPollInterval is how often the browser is asked which path it uses. It moves to a better one by itself.
const pathPollInterval = time.Second

// A browser is a data channel of the page's own RTCPeerConnection.
type browser struct {
	*carrierEvents
	peer, data js.Value
	listeners  []func() // each ends one
	room       [transport.MaxPacket + 1]byte
}

func newCarrier(p policy, r *carrierEvents, _ description) (carrier, error) {
	b := &browser{carrierEvents: r}
	err := script.Try(func() {
		b.peer = js.Global().Get("RTCPeerConnection").New(p.configuration())
		b.data = rtc.Channel(b.peer)
	})
	if err != nil {
		return nil, fmt.Errorf("this browser cannot start WebRTC: %w", err)
	}
	return b, nil
}

// canAnswer reports whether this platform can answer a description. To one for bare packets, it makes an offer of its
// own.
func canAnswer(theirs description) bool { return theirs.Offer != "" }

func (p policy) configuration() map[string]any {
	servers := []any{}
	for _, s := range p.servers {
		for _, url := range s.URLs {
			servers = append(servers, map[string]any{"urls": url, "username": s.Username, "credential": s.Credential})
		}
	}
	config := map[string]any{"iceServers": servers}
	if p.relayOnly {
		config["iceTransportPolicy"] = "relay"
	}
	return config
}

func (b *browser) start(theirs description) error {
	b.watch()
	return script.Try(func() {
		if theirs.Offer == "" {
			b.describe(description{Offer: b.setLocal()})
			return
		}
		b.setRemote("offer", theirs.Offer)
		b.describe(description{Answer: b.setLocal()})
	})
}

func (b *browser) takeDescription(theirs description) error {
	return script.Try(func() { b.setRemote("answer", theirs.Answer) })
}

func (b *browser) setLocal() (sdp string) {
	script.Await(b.peer.Call("setLocalDescription"))
	return rtc.WithoutCandidates(b.peer.Get("localDescription").Get("sdp").String())
}

func (b *browser) setRemote(kind, sdp string) {
	script.Await(b.peer.Call("setRemoteDescription", map[string]any{"type": kind, "sdp": sdp}))
}

func (b *browser) watch() {
	b.listeners = []func(){
		script.On(b.peer, "icecandidate", func(event js.Value) {
			if found := event.Get("candidate"); found.Truthy() {
				b.found(found.Get("candidate").String())
			}
		}),
		script.On(b.peer, "connectionstatechange", func(js.Value) {
			// Before there is a path, "failed" only means that the candidates so far have: more may come.
			state := b.peer.Get("connectionState").String()
			if b.open() && (state == "disconnected" || state == "failed") {
				b.fail(errLost)
			}
		}),
		script.On(b.data, "open", func(js.Value) {
			async.Notify(b.opened)
			go b.pollPath()
		}),
		script.On(b.data, "close", func(js.Value) { b.fail(errLost) }),
		script.On(b.data, "message", func(event js.Value) {
			if packet, ok := rtc.Read(event.Get("data"), b.room[:]); ok {
				b.deliver(packet)
			}
		}),
	}
}

func (b *browser) pollPath() {
	for ; b.ctx.Err() == nil; time.Sleep(pathPollInterval) {
		_ = script.Try(func() { b.settle(pathIn(script.Await(b.peer.Call("getStats")))) })
	}
}

// pathIn reads an RTCStatsReport. Firefox marks the chosen pair, and the others name it in their transport.
func pathIn(stats js.Value) Path {
	all := js.Global().Get("Array").Call("from", stats.Call("values"))
	for i := range all.Length() {
		pair := all.Index(i)
		if id := pair.Get("selectedCandidatePairId"); id.Truthy() {
			pair = stats.Call("get", id)
		} else if !pair.Get("selected").Truthy() {
			continue
		}
		kind := func(end string) string { return stats.Call("get", pair.Get(end)).Get("candidateType").String() }
		return pathBetween(kind("localCandidateId"), kind("remoteCandidateId"))
	}
	return Unsettled
}

func (b *browser) addCandidate(line string) {
	_ = script.Try(func() {
		script.Await(b.peer.Call("addIceCandidate", map[string]any{"candidate": line, "sdpMLineIndex": 0}))
	})
}

func (b *browser) open() bool { return b.data.Get("readyState").String() == "open" }

func (b *browser) send(packet []byte) bool {
	if !b.open() {
		return false
	}
	rtc.Send(b.data, packet)
	return true
}

func (b *browser) close() {
	for _, off := range b.listeners {
		off()
	}
	b.peer.Call("close")
}
