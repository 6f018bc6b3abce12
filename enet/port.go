package enet

import (
	"net/netip"
	"time"

	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

// maxWait keeps repeats and pings on time however long Service is told to wait.
const maxWait = 20 * time.Millisecond

// A Port is a host on a UDP socket. Nothing happens between calls of Service.
type Port struct {
	host   *Host
	socket *socket.Socket
	send   func(transport.Packet) // socket.Send, bound once
}

// Listen accepts connections on a "host:port" address. Port 0 is a free one. Service and Close call handle.
func Listen(address string, config Config, handle func(Event)) (*Port, error) {
	host, err := NewHost(config, handle)
	if err != nil {
		return nil, err
	}
	s, err := socket.Listen(address)
	if err != nil {
		return nil, err
	}
	return &Port{host, s, s.Send}, nil
}

// Dial starts a connection to a "host:port" address, from a port that accepts none. The peer can be sent to once handle
// has had its Connected event.
func Dial(address string, config Config, handle func(Event)) (*Port, *Peer, error) {
	host, err := NewHost(config, handle)
	if err != nil {
		return nil, nil, err
	}
	s, addr, err := socket.Dial(address)
	if err != nil {
		return nil, nil, err
	}
	host.accepts = false
	peer, err := host.Connect(addr, 0)
	return &Port{host, s, s.Send}, peer, err
}

// LocalAddr returns the address that the port is bound to.
func (p *Port) LocalAddr() netip.AddrPort { return p.socket.LocalAddr() }

// Ignored is [Host.Ignored].
func (p *Port) Ignored() Ignored { return p.host.Ignored() }

// Service sends what is queued, waits for packets for at most wait or 20 ms, handles them, and sends the answers. An
// error means that the socket is finished.
func (p *Port) Service(wait time.Duration) error {
	if wait > 0 {
		// Packets are read first, lest a program that has stalled take its peers for silent.
		if err := p.Service(0); err != nil {
			return err
		}
		if err := p.socket.Wait(time.Now().Add(min(wait, maxWait))); err != nil {
			return err
		}
	}
	if err := p.socket.Receive(p.host.Receive); err != nil {
		return err
	}
	p.host.Flush(time.Now(), p.send)
	return p.socket.Flush()
}

// Close ends every connection as [Host.Close] does, and releases the socket.
func (p *Port) Close() error {
	p.host.Close()
	p.host.Flush(time.Now(), p.send)
	return p.socket.Close()
}
