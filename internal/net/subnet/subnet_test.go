package subnet_test

import (
	"net/netip"
	"testing"

	"github.com/riposte-net/riposte/internal/net/subnet"
)

func TestOneClientIsAnIPv4AddressOrAnIPv6Slash64(t *testing.T) {
	for addr, want := range map[string]string{
		"203.0.113.7":          "203.0.113.7/32",
		"::ffff:203.0.113.7":   "203.0.113.7/32",
		"2001:db8:1:2:3:4:5:6": "2001:db8:1:2::/64",
		"fe80::1%eth0":         "fe80::/64",
	} {
		if got := subnet.Of(netip.MustParseAddr(addr)); got.String() != want {
			t.Errorf("%s is in %v, want %s", addr, got, want)
		}
	}
}

func TestLoopbackIsKnownWithOrWithoutAPort(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LocalHost:80": true, "127.0.0.1:7780": true, "::1": true, "[::1]": true, "[::1]:80": true,
		"": false, ":80": false, "::": false, "localhost.example": false, "203.0.113.7:80": false,
	} {
		if subnet.IsLoopback(host) != want {
			t.Errorf("%q: want %v", host, want)
		}
	}
}
