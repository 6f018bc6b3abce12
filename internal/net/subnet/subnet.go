// Package subnet says which addresses count as one client, for limits and bans.
package subnet

import "net/netip"

// Of returns the addresses that the holder of one can send from: an IPv4 address alone, or an IPv6 address's /64. It
// returns the zero Prefix for the zero Addr.
func Of(ip netip.Addr) netip.Prefix {
	ip = ip.Unmap()
	prefix, _ := ip.Prefix(min(ip.BitLen(), 64)) // the length always fits
	return prefix
}
