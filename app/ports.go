package app

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/riposte-net/riposte/internal/net/https"
	"github.com/riposte-net/riposte/socket"
)

// ports are the TCP and UDP ports of one number, so that one address serves browsers and native clients.
type ports struct {
	tcp  net.Listener
	udp  *socket.Socket
	addr netip.AddrPort

	front      *https.Front
	advertised []netip.AddrPort // where pages may reach the UDP port from beyond a NAT
}

func openPorts(address string) (*ports, error) {
	_, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return nil, mistake("--listen must be HOST:PORT, such as %s or :7777, not %q", defaultListen, address)
	}
	for tries := 1; ; tries++ {
		tcp, err := net.Listen("tcp", address)
		if err != nil {
			return nil, listenError("TCP", address, err)
		}
		udp, err := socket.Listen(tcp.Addr().String())
		if err == nil {
			return &ports{tcp: tcp, udp: udp, addr: udp.LocalAddr(), front: new(https.Front)}, nil
		}
		_ = tcp.Close()
		// A free TCP port's UDP twin may be taken.
		if port != "0" || tries == 20 {
			return nil, listenError("UDP", address, err)
		}
	}
}

func listenError(network, address string, err error) error {
	const windowsAddrInUse = syscall.Errno(10048)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddrInUse) {
		return fmt.Errorf("listen on %s: the %s port is already in use: stop the program that has it, "+
			"or choose another with --listen", address, network)
	}
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		err = call.Err
	}
	return fmt.Errorf("listen on %s: %w: choose another address with --listen", address, err)
}

func (p *ports) close() {
	_ = p.tcp.Close()
	_ = p.udp.Close()
	p.front.Close()
}

func (p *ports) port() string { return strconv.Itoa(int(p.addr.Port())) }

func (p *ports) link(ip netip.Addr) string { return p.linkAt(netip.AddrPortFrom(ip, p.addr.Port())) }

func (p *ports) linkAt(at netip.AddrPort) string {
	return (&url.URL{Scheme: p.front.SchemeAt(at.Addr()), Host: at.String(), Path: "/"}).String()
}

// ownLink returns the page's link for this machine.
func (p *ports) ownLink() string {
	if p.addr.Addr().IsUnspecified() {
		return p.link(netip.AddrFrom4([4]byte{127, 0, 0, 1}))
	}
	return p.link(p.addr.Addr())
}

// sharedLinks returns the page's links for other machines.
func (p *ports) sharedLinks() (links []string) {
	if p.front.Link() != "" {
		return []string{p.publicLink()}
	}
	ips := []netip.Addr{p.addr.Addr()}
	if ips[0].IsUnspecified() {
		ips = machineAddrs()
	}
	for _, ip := range ips {
		links = append(links, p.link(ip))
	}
	return links
}

// machineAddrs returns the addresses at which others may reach this machine: its IPv4 ones, if it has any.
func machineAddrs() (ips []netip.Addr) {
	faces, _ := net.Interfaces()
	for _, face := range faces {
		if face.Flags&net.FlagRunning == 0 {
			continue
		}
		addrs, _ := face.Addrs()
		for _, addr := range addrs {
			if prefix, err := netip.ParsePrefix(addr.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
				ips = append(ips, prefix.Addr())
			}
		}
	}
	if slices.ContainsFunc(ips, netip.Addr.Is4) {
		return slices.DeleteFunc(ips, netip.Addr.Is6)
	}
	return ips
}
