//go:build !js

package rtc

import (
	"io"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"

	"github.com/riposte-net/riposte/transport"
)

// MaxUnacknowledged bounds the bytes that SCTP holds for a peer. Its congestion window is kept above this, so a packet
// is sent at once or dropped, never queued. The transport above does the pacing.
const MaxUnacknowledged = 64 << 10

// Quiet discards pion's logs: strangers' packets must not fill the host's terminal.
var Quiet logging.LoggerFactory = &logging.DefaultLoggerFactory{
	Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled,
}

// NewPeer returns a connection for packets alone, which finds its path as the caller's ICE settings say.
func NewPeer(settings webrtc.SettingEngine, config webrtc.Configuration) (*webrtc.PeerConnection, error) {
	settings.LoggerFactory = Quiet
	settings.SetNetworkTypes([]webrtc.NetworkType{webrtc.NetworkTypeUDP4, webrtc.NetworkTypeUDP6})
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	settings.SetSCTPMinCwnd(2 * MaxUnacknowledged)
	settings.SetSCTPRTOMax(time.Second)
	settings.SetSCTPMaxMessageSize(transport.MaxPacket)
	settings.SetSCTPMaxReceiveBufferSize(256 << 10)
	// An empty media engine refuses audio and video.
	api := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(new(webrtc.MediaEngine)))
	return api.NewPeerConnection(config)
}

// Channel makes the agreed channel. It calls hangUp when the channel or the connection ends, or the other end opens a
// channel of its own.
func Channel(peer *webrtc.PeerConnection, hangUp func()) (*webrtc.DataChannel, error) {
	peer.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			hangUp()
		}
	})
	peer.OnDataChannel(func(*webrtc.DataChannel) { hangUp() })
	channel, err := peer.CreateDataChannel(label, &webrtc.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(0)),
	})
	if err != nil {
		return nil, err
	}
	channel.OnClose(hangUp)
	return channel, nil
}

// Send sends a packet at once or drops it.
func Send(channel *webrtc.DataChannel, packet []byte) {
	if channel.BufferedAmount() < MaxUnacknowledged {
		_ = channel.Send(packet)
	}
}
