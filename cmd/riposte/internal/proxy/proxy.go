// Package proxy relays UDP between clients and a server through a simulated network. Each client has a path of its
// own, and a socket of its own towards the server, which therefore sees as many addresses as there are clients.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/riposte-net/riposte/netsim"
)

const (
	largestDatagram = 1 << 16
	// socketBuffer absorbs bursts. On macOS the send buffer is also the limit on a datagram's size.
	socketBuffer = 4 << 20
)

// Config describes a proxy. Every field is required, but for Conditions and Seed.
type Config struct {
	Server     *net.UDPAddr
	Conditions netsim.Conditions
	// Seed is that of the first client's path; each later client gets the next.
	Seed uint64
	// MaxClients is how many there may be at once. The packets of any more are dropped.
	MaxClients int
	// Idle is how long a client is remembered after its last packet either way.
	Idle time.Duration
	// Warn is told of each kind of trouble the first time that it happens.
	Warn func(text string)
}

// Summary is what a proxy has carried.
type Summary struct {
	// Clients counts one that was forgotten and came back twice.
	Clients int `json:"clients"`
	// RefusedPackets came from clients for whom there was no room.
	RefusedPackets int64   `json:"refused_packets"`
	Up             Traffic `json:"up"`
	Down           Traffic `json:"down"`
}

// Traffic counts one direction, into the proxy and out of it. Bytes are UDP payload.
type Traffic struct {
	PacketsIn  int64 `json:"packets_in"`
	PacketsOut int64 `json:"packets_out"`
	BytesIn    int64 `json:"bytes_in"`
	BytesOut   int64 `json:"bytes_out"`
	Dropped    Drops `json:"dropped"`
	// SendErrors counts the packets that the system would not send.
	SendErrors int64 `json:"send_errors"`
}

// Drops counts the packets that the simulated network has dropped, by cause.
type Drops struct {
	Loss   int64 `json:"loss"`
	Outage int64 `json:"outage"`
	MTU    int64 `json:"mtu"`
	Queue  int64 `json:"queue"`
}

type proxy struct {
	Config
	socket  *net.UDPConn
	readers sync.WaitGroup

	mu      sync.Mutex // guards the rest, and every client
	newPath func() *netsim.Path
	clients map[netip.AddrPort]*client
	summary Summary
	warned  map[string]bool
}

// Run relays the packets that arrive at socket until ctx ends, and closes it. Packets still on their way are lost.
func Run(ctx context.Context, socket *net.UDPConn, config Config) (Summary, error) {
	p := &proxy{
		Config: config, socket: socket, newPath: netsim.NewPaths(config.Conditions, config.Seed),
		clients: map[netip.AddrPort]*client{}, warned: map[string]bool{},
	}
	enlargeBuffers(socket)
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	err := p.readClients()

	p.mu.Lock()
	for _, c := range p.clients {
		p.forget(c)
	}
	p.mu.Unlock()
	p.readers.Wait()
	return p.summary, err
}

func (p *proxy) readClients() error {
	buffer := make([]byte, largestDatagram)
	for {
		n, from, err := p.socket.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		at := time.Now()
		p.mu.Lock()
		if c := p.client(from); c != nil {
			c.up.send(buffer[:n], at)
		} else {
			p.summary.RefusedPackets++
		}
		p.mu.Unlock()
	}
}

func (p *proxy) warnOnce(format string, args ...any) {
	if !p.warned[format] {
		p.warned[format] = true
		p.Warn(fmt.Sprintf(format, args...))
	}
}

// enlargeBuffers settles for what the system allows.
func enlargeBuffers(socket *net.UDPConn) {
	for size := socketBuffer; size >= largestDatagram; size /= 2 {
		if socket.SetReadBuffer(size) == nil && socket.SetWriteBuffer(size) == nil {
			return
		}
	}
}
