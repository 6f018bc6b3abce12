package app

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"github.com/riposte-net/riposte/internal/net/https"
	"github.com/riposte-net/riposte/internal/net/origin"
)

type httpsFlags = https.Flags

// openFront learns how others reach the ports. A name that does not resolve stops nothing, as DNS may be late.
func (s *server[W, I]) openFront(ctx context.Context) error {
	front, err := s.flags.Open(s.ports.addr.Port(), s.log)
	if err != nil {
		return err
	}
	s.ports.front = front
	if s.ports.addr.Addr().IsLoopback() && front.Address() == "" {
		return nil // a proxy forwards no UDP
	}
	s.ports.advertised, err = front.Resolve(ctx)
	if err != nil {
		s.log.Warn("pages beyond a NAT may get no UDP: give an IP address with --advertise", "cause", err)
	}
	return nil
}

// origins returns whose pages may join. The public link's is one, since a proxy need not pass on the Host header.
func (s *server[W, I]) origins() []string {
	if link := s.ports.front.Link(); link != "" {
		return append(slices.Clip(s.flags.AllowOrigin), origin.Of(link))
	}
	return s.flags.AllowOrigin
}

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

// announceLinks prints the links for other machines, and what their players should expect.
func (s *server[W, I]) announceLinks() {
	front, links := s.ports.front, s.ports.sharedLinks()
	for _, link := range links {
		if front.Link() == "" {
			s.say("Friends on your network can open %s", link)
		} else {
			s.say("Players can open %s", link)
		}
	}
	switch {
	case len(links) == 0:
		s.say("This machine has no network address for friends to open.")
	case front.SelfSigned():
		s.say("Their browsers will warn that the certificate is self-signed: choose Advanced, and go on.")
	}
	if s.ports.addr.Addr().IsLoopback() {
		s.say("The ports are on loopback, so others need a proxy and get no UDP. To open them, add --listen :%s",
			s.ports.port())
	}
}
