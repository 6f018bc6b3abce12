package web

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/webrtc/v4"

	"github.com/riposte-net/riposte/internal/net/rtc"
)

const maxOffer = 16 << 10 // bytes; a browser's offer of one data channel is under 1,000

// An rtcPort answers offers as an ICE-lite peer: it opens no port of its own and writes only to those who wrote to it.
type rtcPort struct {
	mux          *ice.UDPMuxDefault
	udpAddresses udpAddresses
	certificate  webrtc.Certificate
}

func newRTCPort(conn net.PacketConn, advertised []netip.AddrPort) (*rtcPort, error) {
	if len(advertised) > maxAdvertised {
		return nil, fmt.Errorf("%d addresses are advertised, and the limit is %d", len(advertised), maxAdvertised)
	}
	local, err := netip.ParseAddrPort(conn.LocalAddr().String())
	if err != nil {
		return nil, fmt.Errorf("the WebRTC port is not UDP: %w", err)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	// Browsers check only the fingerprint, but pion refuses its own certificate once that expires.
	certificate, err := webrtc.NewCertificate(key, x509.Certificate{
		SerialNumber: big.NewInt(1),
		NotBefore:    time.Now().AddDate(0, 0, -1),
		NotAfter:     time.Now().AddDate(10, 0, 0),
	})
	if err != nil {
		return nil, err
	}
	mux := ice.NewUDPMuxDefault(ice.UDPMuxParams{UDPConn: conn, Logger: rtc.Quiet.NewLogger("ice")})
	return &rtcPort{mux: mux, udpAddresses: udpAddresses{local, advertised}, certificate: *certificate}, nil
}

func (p *rtcPort) serveOffer(w http.ResponseWriter, r *http.Request, s *session) {
	if !s.claim(dataChannel) {
		http.Error(w, "this session has had its data channel: start another", http.StatusConflict)
		return
	}
	offer, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxOffer))
	if err != nil {
		http.Error(w, fmt.Sprintf("the offer must be at most %d bytes", maxOffer), http.StatusRequestEntityTooLarge)
		return
	}
	peer, err := p.newPeer(p.udpAddresses.candidates(r))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	hangUp, err := attach(peer, s)
	var sdp string
	if err == nil {
		sdp, err = answer(r.Context(), peer, string(offer))
	}
	if err != nil {
		hangUp()
		http.Error(w, "bad offer: "+err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/sdp")
	_, _ = io.WriteString(w, sdp)
}

func (p *rtcPort) newPeer(candidates []netip.AddrPort) (*webrtc.PeerConnection, error) {
	var settings webrtc.SettingEngine
	settings.SetLite(true)
	settings.SetICEUDPMux(shown{p.mux, candidates})
	return rtc.NewPeer(settings, webrtc.Configuration{Certificates: []webrtc.Certificate{p.certificate}})
}

// shown is the shared port under the addresses that one page is told.
type shown struct {
	*ice.UDPMuxDefault
	addrs []netip.AddrPort
}

func (s shown) GetListenAddresses() (list []net.Addr) {
	for _, addr := range s.addrs {
		list = append(list, net.UDPAddrFromAddrPort(addr))
	}
	return list
}

// GetConn passes on a candidate only to a port on every address, where its family picks the connection. Any other port
// refuses an address that is not its own.
func (s shown) GetConn(ufrag string, candidate net.Addr) (net.PacketConn, error) {
	if own, ok := s.LocalAddr().(*net.UDPAddr); !ok || !own.IP.IsUnspecified() {
		candidate = s.LocalAddr()
	}
	return s.UDPMuxDefault.GetConn(ufrag, candidate)
}

// attach makes peer a carrier of the session until either ends, or hangUp is called.
func attach(peer *webrtc.PeerConnection, s *session) (hangUp func(), err error) {
	ctx, hangUp := context.WithCancel(s.ctx)
	held := s.hold()
	context.AfterFunc(ctx, func() {
		_ = peer.Close()
		if held {
			s.release()
		}
	})
	channel, err := rtc.Channel(peer, hangUp)
	if err != nil {
		return hangUp, err
	}
	channel.OnMessage(func(m webrtc.DataChannelMessage) { s.receive(channelCarrier{channel}, m.Data) })
	return hangUp, nil
}

// answer ignores the offer's candidates, so that no page can point the server at a third party.
func answer(ctx context.Context, peer *webrtc.PeerConnection, offer string) (string, error) {
	offer = rtc.WithoutCandidates(offer)
	err := peer.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer})
	if err != nil {
		return "", err
	}
	reply, err := peer.CreateAnswer(nil)
	if err != nil {
		return "", err
	}
	gathered := webrtc.GatheringCompletePromise(peer)
	if err := peer.SetLocalDescription(reply); err != nil {
		return "", err
	}
	select {
	case <-gathered:
		return peer.LocalDescription().SDP, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

type channelCarrier struct{ channel *webrtc.DataChannel }

func (c channelCarrier) carry(packet []byte) { rtc.Send(c.channel, packet) }
