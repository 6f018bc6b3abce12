//go:build linux

package peer

import (
	"cmp"
	"net"
	"sync/atomic"

	"github.com/xtaci/kcp-go/v5"
)

// kcpLibrary is kcp-go. Unreliable messages go out of band under AES-GCM. Reliable ones go in its fastest mode and
// unencrypted, which spares it 28 bytes a packet.
type kcpLibrary struct{ fec bool }

type kcpEndpoint struct {
	selfDriven
	config   Config
	sessions roster[*kcp.UDPSession]
}

func (l kcpLibrary) options(c Config) (crypt kcp.BlockCrypt, dataShards, parityShards int, err error) {
	if l.fec || !c.Reliable { // out-of-band messages borrow the FEC header, but get no parity
		dataShards, parityShards = 10, 3
	}
	if !c.Reliable {
		crypt, err = kcp.NewAESGCMCrypt(make([]byte, 16))
	}
	return crypt, dataShards, parityShards, err
}

func (l kcpLibrary) Listen(c Config) (Endpoint, int, error) {
	crypt, dataShards, parityShards, err := l.options(c)
	if err != nil {
		return nil, 0, err
	}
	listener, err := kcp.ListenWithOptions(loopback, crypt, dataShards, parityShards)
	if err != nil {
		return nil, 0, err
	}
	e := &kcpEndpoint{config: c}
	go func() { c.Fail(e.accept(listener)) }()
	return e, listener.Addr().(*net.UDPAddr).Port,
		cmp.Or(listener.SetReadBuffer(kernelBuffer), listener.SetWriteBuffer(kernelBuffer))
}

func (l kcpLibrary) Dial(address string, c Config) (Endpoint, error) {
	crypt, dataShards, parityShards, err := l.options(c)
	if err != nil {
		return nil, err
	}
	session, err := kcp.DialWithOptions(address, crypt, dataShards, parityShards)
	if err != nil {
		return nil, err
	}
	e := &kcpEndpoint{config: c}
	return e, e.adopt(session)
}

func (e *kcpEndpoint) accept(listener *kcp.Listener) error {
	for {
		session, err := listener.AcceptKCP()
		if err != nil {
			return err
		}
		if err := e.adopt(session); err != nil {
			return err
		}
	}
}

func (e *kcpEndpoint) adopt(session *kcp.UDPSession) error {
	conn := e.sessions.add(session)
	if !e.config.Reliable {
		return session.SetOOBHandler(func(msg []byte) { e.config.Deliver(conn, msg) })
	}
	session.SetNoDelay(1, 10, 2, 1)
	session.SetWindowSize(128, 128)
	go e.config.readStream(conn, session)
	return nil
}

func (e *kcpEndpoint) Send(conn int, msg []byte) error {
	session := e.sessions.all()[conn]
	if !e.config.Reliable {
		return session.SendOOB(msg)
	}
	_, err := session.Write(msg)
	return err
}

// BytesSent gives all of the process's bytes to its first endpoint, since kcp-go counts only those.
func (e *kcpEndpoint) BytesSent() uint64 {
	firstKCP.CompareAndSwap(nil, e)
	if firstKCP.Load() != e {
		return 0
	}
	return kcp.DefaultSnmp.Copy().OutBytes
}

var firstKCP atomic.Pointer[kcpEndpoint]
