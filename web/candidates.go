package web

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
)

const maxAdvertised = 4

// udpAddresses is what is known of the ways to the UDP port.
type udpAddresses struct {
	local      netip.AddrPort
	advertised []netip.AddrPort
}

// candidates returns where a page should try the port: at what is advertised, and at the address that its request came
// to. The host's other addresses stay private, and so does that one from a page that cannot be its neighbour.
func (p udpAddresses) candidates(r *http.Request) []netip.AddrPort {
	own := p.local.Addr().Unmap()
	everywhere := own.IsUnspecified()
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok && everywhere {
		own = local.AddrPort().Addr().Unmap()
	}
	direct := netip.AddrPortFrom(own, p.local.Port())
	list := slices.DeleteFunc(p.outer(r), func(at netip.AddrPort) bool {
		return at == direct || !everywhere && at.Addr().Is4() != own.Is4()
	})
	visitor, _ := netip.ParseAddrPort(r.RemoteAddr)
	from := visitor.Addr().Unmap()
	beyond := own.IsLoopback() && !from.IsLoopback() || own.IsPrivate() && from.IsGlobalUnicast() && !from.IsPrivate()
	if beyond && len(list) > 0 && r.Host != direct.String() {
		return list
	}
	return append(list, direct)
}

// outer guesses from the page's link if nothing is advertised. A router may have forwarded the link's port for UDP too,
// or a proxy on this machine may have that port for itself.
func (p udpAddresses) outer(r *http.Request) []netip.AddrPort {
	if len(p.advertised) > 0 {
		return slices.Clone(p.advertised)
	}
	linked, err := netip.ParseAddrPort(r.Host)
	if err != nil {
		linked, err = netip.ParseAddrPort(r.Host + ":0")
		if err != nil {
			return nil
		}
	}
	list := []netip.AddrPort{netip.AddrPortFrom(linked.Addr(), p.local.Port())}
	if linked.Port() != 0 && linked != list[0] {
		list = append(list, linked)
	}
	return list
}
