//go:build linux

package peer

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"net"

	"github.com/quic-go/quic-go"
)

// quicLibrary is quic-go: datagrams, or one stream. It opens its own sockets, and so uses all its optimisations.
type quicLibrary struct{}

var quicProtocols = []string{"bench"}

type quicEndpoint struct {
	selfDriven
	config Config
	conns  roster[*quic.Conn]
	stream *quic.SendStream // a reliable client's
}

// quicConfig turns off the probes for larger packets, which would only add to the bytes of these workloads.
func quicConfig(c Config) *quic.Config {
	return &quic.Config{EnableDatagrams: !c.Reliable, DisablePathMTUDiscovery: true}
}

func (quicLibrary) Listen(c Config) (Endpoint, int, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, 0, err
	}
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		return nil, 0, err
	}
	listener, err := quic.ListenAddr(loopback, &tls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		NextProtos:   quicProtocols,
	}, quicConfig(c))
	if err != nil {
		return nil, 0, err
	}
	e := &quicEndpoint{config: c}
	go e.accept(listener)
	return e, listener.Addr().(*net.UDPAddr).Port, nil
}

func (quicLibrary) Dial(address string, c Config) (Endpoint, error) {
	anyKey := &tls.Config{InsecureSkipVerify: true, NextProtos: quicProtocols} // the server has just made its own
	conn, err := quic.DialAddr(context.Background(), address, anyKey, quicConfig(c))
	if err != nil {
		return nil, err
	}
	e := &quicEndpoint{config: c}
	go e.read(e.conns.add(conn), conn)
	if c.Reliable {
		e.stream, err = conn.OpenUniStream()
	}
	return e, err
}

func (e *quicEndpoint) accept(listener *quic.Listener) {
	for {
		conn, err := listener.Accept(context.Background())
		if err != nil {
			e.config.Fail(err)
			return
		}
		go e.read(e.conns.add(conn), conn)
	}
}

func (e *quicEndpoint) read(number int, conn *quic.Conn) {
	if e.config.Reliable {
		if stream, err := conn.AcceptUniStream(context.Background()); err != nil {
			e.config.Fail(err)
		} else {
			e.config.readStream(number, stream)
		}
		return
	}
	for {
		msg, err := conn.ReceiveDatagram(context.Background())
		if err != nil {
			e.config.Fail(err)
			return
		}
		e.config.Deliver(number, msg)
	}
}

func (e *quicEndpoint) Send(conn int, msg []byte) error {
	if !e.config.Reliable {
		return e.conns.all()[conn].SendDatagram(msg)
	}
	_, err := e.stream.Write(msg)
	return err
}

func (e *quicEndpoint) BytesSent() (bytes uint64) {
	for _, conn := range e.conns.all() {
		bytes += conn.ConnectionStats().BytesSent
	}
	return bytes
}
