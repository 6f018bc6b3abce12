// Package relay serves STUN and TURN over UDP, for the players whom package nat cannot link directly.
//
//	s, err := relay.Listen(relay.Config{Address: ":3478"})
//	servers := s.Servers(holder, "") // for someone whom the lobby has given a ticket
//
// It relays only for those who hold credentials, within quotas, and only to public addresses. [Outside] gives
// credentials for another server, such as coturn.
package relay

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"

	"github.com/pion/turn/v5"

	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/internal/net/rtc"
)

const realm = "riposte"

// Config describes a Server. Its zero limits are safe on the internet.
type Config struct {
	// Address is the UDP "host:port" to serve. With no host it is every IPv4 address. The default is 127.0.0.1:3478.
	Address string
	// PublicIP is where players reach this machine. The default is the host of Address, or else one of the machine's
	// addresses, a public one if it has any. A machine behind a cloud's one-to-one NAT must be told.
	PublicIP netip.Addr
	// PublicPort is the port there, if the NAT maps another to that of Address. Those of allocations must map unchanged.
	PublicPort uint16
	// MinPort and MaxPort bound the ports of allocations, for a firewall's sake. By default the system picks.
	MinPort, MaxPort uint16
	// Allow lists private or loopback networks to relay to all the same. Anyone with a ticket can then reach their UDP
	// ports.
	Allow []netip.Prefix

	// An allocation is one port on the relay, and each end of a link has one. MaxAllocations bounds them in all (4,096
	// by default), MaxPerHolder for one holder of credentials (80, as a host needs one for each player), and
	// MaxPerAddress for one IP address (256). Past these, an allocation is refused with error 486.
	MaxAllocations, MaxPerHolder, MaxPerAddress int
	// Rate bounds the bytes a second that are relayed in all (32 MiB by default), and RatePerHolder those to and from
	// one holder (2 MiB). Past these, packets are dropped.
	Rate, RatePerHolder int
}

func (c Config) withDefaults() (Config, error) {
	c.Address = cmp.Or(c.Address, "127.0.0.1:3478")
	c.MaxAllocations = cmp.Or(c.MaxAllocations, 4096)
	c.MaxPerHolder, c.MaxPerAddress = cmp.Or(c.MaxPerHolder, 80), cmp.Or(c.MaxPerAddress, 256)
	c.Rate, c.RatePerHolder = cmp.Or(c.Rate, 32<<20), cmp.Or(c.RatePerHolder, 2<<20)
	c.PublicIP = c.PublicIP.Unmap()
	switch {
	case min(c.MaxAllocations, c.MaxPerHolder, c.MaxPerAddress, c.Rate, c.RatePerHolder) < 0:
		return c, errors.New("a quota cannot be negative")
	case c.MinPort > c.MaxPort || c.MinPort == 0 && c.MaxPort != 0:
		return c, fmt.Errorf("%d-%d is no range of ports", c.MinPort, c.MaxPort)
	case c.PublicIP.IsUnspecified() || c.PublicIP.IsMulticast():
		return c, fmt.Errorf("the public address must be one machine's, not %v", c.PublicIP)
	}
	return c, nil
}

// A Server answers STUN and TURN on one port. Its methods are safe for concurrent use.
type Server struct {
	addr   netip.AddrPort
	secret secret
	quotas *quotas
	turn   *turn.Server
}

// Stats counts what a server holds now, and what it has done since it started.
type Stats struct {
	Allocations int
	// Bytes were relayed.
	Bytes uint64
	// Refused counts allocations past a quota, Throttled packets past a rate, and Blocked packets to or from an address
	// that is not allowed.
	Refused, Throttled, Blocked uint64
}

// Listen starts a server. Its credentials are good for it alone, and end with it.
func Listen(config Config) (*Server, error) {
	s, err := listen(config)
	if err != nil {
		return nil, fmt.Errorf("relay: %w", err)
	}
	return s, nil
}

func listen(config Config) (*Server, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	site, port, err := findSite(config)
	if err != nil {
		return nil, err
	}
	conn, err := site.listen(port)
	if err != nil {
		return nil, err
	}
	s := &Server{
		addr:   netip.AddrPortFrom(site.public, cmp.Or(config.PublicPort, addrOf(conn.LocalAddr()).Port())),
		secret: secret(rand.Text()),
		quotas: newQuotas(config),
	}
	s.turn, err = turn.NewServer(turn.ServerConfig{
		Realm: realm, LoggerFactory: rtc.Quiet,
		AuthHandler: s.secret.authenticate, QuotaHandler: s.quotas.mayAllocate, EventHandler: s.quotas.events(),
		PacketConnConfigs: []turn.PacketConnConfig{{
			PacketConn:            newLimitedConn(conn),
			PermissionHandler:     s.quotas.mayPermit,
			RelayAddressGenerator: allocator{site, s.quotas},
		}},
	})
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return s, nil
}

// Addr returns the address at which players reach the server.
func (s *Server) Addr() netip.AddrPort { return s.addr }

// Servers returns the server with credentials that allocate for an hour. Quotas go by the holder, who should be a
// player's or host's key. The server is named by host, or by its address if that is empty.
func (s *Server) Servers(holder, host string) []wire.ICEServer {
	at := net.JoinHostPort(cmp.Or(host, s.addr.Addr().String()), strconv.Itoa(int(s.addr.Port())))
	return s.secret.servers(holder, []string{"stun:" + at, "turn:" + at + "?transport=udp"})
}

// Stats returns the figures so far.
func (s *Server) Stats() Stats { return s.quotas.snapshot() }

// Close ends every allocation and releases the port.
func (s *Server) Close() error { return s.turn.Close() }
