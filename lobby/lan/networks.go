package lan

import (
	"net"
	"net/netip"
)

// group is where multicast DNS is spoken.
var group = netip.MustParseAddrPort("224.0.0.251:5353")

const (
	hops          = 255  // the time to live that RFC 6762 asks for; no router forwards the group
	largestPacket = 9000 // RFC 6762, section 17
)

// A network is one of this machine's IPv4 addresses with its mask, on an interface that carries multicast.
type network struct {
	face *net.Interface
	own  netip.Prefix
}

func networks() (all []network) {
	const wanted = net.FlagUp | net.FlagRunning | net.FlagMulticast
	faces, _ := net.Interfaces()
	for _, face := range faces {
		if face.Flags&(wanted|net.FlagLoopback) != wanted {
			continue
		}
		addrs, _ := face.Addrs()
		for _, addr := range addrs {
			if own, err := netip.ParsePrefix(addr.String()); err == nil && own.Addr().Is4() {
				all = append(all, network{&face, own})
			}
		}
	}
	return all
}

// networkOf returns the network that a neighbour is on. Those on none are ignored, so that nobody on the internet can
// list a match, or have a host's answers sent to a third party.
func networkOf(neighbour netip.Addr, among []network) (network, bool) {
	for _, n := range among {
		if n.own.Contains(neighbour) {
			return n, true
		}
	}
	return network{}, false
}
