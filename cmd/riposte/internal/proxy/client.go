package proxy

import (
	"errors"
	"net"
	"net/netip"
	"time"
)

type client struct {
	addr     netip.AddrPort
	upstream *net.UDPConn
	up, down *lane
	expiry   *time.Timer
	gone     bool
}

// client returns nil if the address is new and there is no room for it.
func (p *proxy) client(addr netip.AddrPort) *client {
	if c := p.clients[addr]; c != nil {
		return c
	}
	if len(p.clients) >= p.MaxClients {
		p.warnOnce("Dropping the packets of new clients: the limit is %d (see --max-clients)", p.MaxClients)
		return nil
	}
	upstream, err := net.DialUDP("udp", nil, p.Server)
	if err != nil {
		p.warnOnce("Dropping the packets of new clients: %v", err)
		return nil
	}
	enlargeBuffers(upstream)
	path := p.newPath()
	c := &client{addr: addr, upstream: upstream}
	c.up = newLane(&p.mu, path.Up, &p.summary.Up, upstream.Write)
	c.down = newLane(&p.mu, path.Down, &p.summary.Down, func(data []byte) (int, error) {
		return p.socket.WriteToUDPAddrPort(data, addr)
	})
	c.expiry = time.AfterFunc(p.Idle, func() { p.expire(c) })
	p.clients[addr] = c
	p.summary.Clients++
	p.readers.Go(func() { p.readServer(c) })
	return c
}

func (p *proxy) readServer(c *client) {
	buffer := make([]byte, largestDatagram)
	for {
		n, err := c.upstream.Read(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		at := time.Now()
		p.mu.Lock()
		if err != nil {
			// This is an ICMP answer to one packet. The server may yet start, or come back.
			p.warnOnce("Is the server running at %v? %v", p.Server, err)
		} else if !c.gone {
			c.down.send(buffer[:n], at)
		}
		p.mu.Unlock()
	}
}

// expire forgets a client that is idle, and otherwise looks again when it could be.
func (p *proxy) expire(c *client) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch idle := min(c.up.idle(), c.down.idle()); {
	case c.gone:
	case idle < p.Idle:
		c.expiry.Reset(p.Idle - idle)
	default:
		p.forget(c)
	}
}

func (p *proxy) forget(c *client) {
	c.gone = true
	c.expiry.Stop()
	c.up.close()
	c.down.close()
	c.upstream.Close()
	delete(p.clients, c.addr)
}
