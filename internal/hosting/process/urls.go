package process

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"

	"github.com/riposte-net/riposte/invite"
)

// listed returns the address and page for a lobby's listing. They are named only to those who could reach them, and
// everybody else comes by ICE.
func (p *ports) listed(lobbyIsHere bool) (address, page string) {
	if ip := p.addr.Addr(); !ip.IsLoopback() || lobbyIsHere {
		address, page = p.addr.String(), p.link(ip)
	}
	return cmp.Or(p.front.Address(), address), cmp.Or(p.front.Link(), page)
}

// isShared reports whether other machines have a link to open.
func (p *ports) isShared() bool { return !p.addr.Addr().IsLoopback() || p.front.Link() != "" }

// pageAt returns the page's link for those who reach the match at an address, which may be one beyond the NAT.
func (p *ports) pageAt(at netip.AddrPort) string {
	if slices.Contains(p.advertised, at) {
		return p.front.Link()
	}
	return p.linkAt(at)
}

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

// publicLink returns the link that the flags name. Where that is a proxy's, it tells native clients the UDP port.
func (p *ports) publicLink() string {
	page, udp := p.front.Link(), p.front.Address()
	link, _ := invite.Parse(page) // the flags were checked
	switch {
	case udp == "" && !p.addr.Addr().IsLoopback() && portOf(link.Address) != p.port():
		return page + "#udp=" + p.port()
	case udp == "", udp == link.Address, p.front.Encrypts() && portOf(udp) == portOf(link.Address):
		return page
	}
	return page + "#udp=" + udp
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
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
