package rtc

import (
	"syscall/js"

	"github.com/riposte-net/riposte/internal/browser/script"
	"github.com/riposte-net/riposte/transport"
)

const maxBuffered = 16 << 10 // bytes that the browser may hold unsent before packets are dropped

var (
	uint8Array = js.Global().Get("Uint8Array")
	staging    = uint8Array.New(transport.MaxPacket) // send copies out of it, and wasm has one thread
)

// Channel makes the agreed channel on an RTCPeerConnection.
func Channel(peer js.Value) js.Value {
	channel := peer.Call("createDataChannel", label,
		map[string]any{"negotiated": true, "id": 0, "ordered": false, "maxRetransmits": 0})
	channel.Set("binaryType", "arraybuffer")
	return channel
}

// Send sends a packet at once or drops it. A WebSocket will do for the channel.
func Send(channel js.Value, packet []byte) {
	if channel.Get("bufferedAmount").Int() > maxBuffered {
		return
	}
	n := js.CopyBytesToJS(staging, packet)
	// A channel throws if it has closed and its event is still to come. That is loss.
	_ = script.Try(func() { channel.Call("send", staging.Call("subarray", 0, n)) })
}

// Read copies a message event's data into room, and reports false if it is text.
func Read(data js.Value, room []byte) ([]byte, bool) {
	if data.Type() != js.TypeObject {
		return nil, false
	}
	return room[:js.CopyBytesToGo(room, uint8Array.New(data))], true
}
