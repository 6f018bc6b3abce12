package web

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"testing"
)

func TestAPageIsToldOnlyAddressesThatItMayReach(t *testing.T) {
	const public, stranger = "203.0.113.7:9000", "198.51.100.9"
	for _, c := range []struct{ name, listen, advertise, cameTo, host, visitor, want string }{
		{"on a LAN", "[::]", "", "10.0.0.2", "10.0.0.2:7777", "10.0.0.3", "[10.0.0.2:7777]"},
		{"by a name", "[::]", "", "10.0.0.2", "game.test", stranger, "[10.0.0.2:7777]"},
		{"by a forwarded port", "[::]", "", "10.0.0.2", public, stranger, "[203.0.113.7:7777 203.0.113.7:9000]"},
		{"from beyond the NAT", "[::]", public, "10.0.0.2", "game.test", stranger, "[203.0.113.7:9000]"},
		{"from within it", "[::]", public, "10.0.0.2", "game.test", "10.0.0.3", "[203.0.113.7:9000 10.0.0.2:7777]"},
		{"by a proxy on the machine", "[::]", "", "127.0.0.1", "203.0.113.7", stranger, "[203.0.113.7:7777]"},
		{"on the machine", "[::]", public, "127.0.0.1", "localhost", "127.0.0.1", "[203.0.113.7:9000 127.0.0.1:7777]"},
		{"in a family that the port lacks", "10.0.0.2", "[2001:db8::1]:1", "10.0.0.2", "a.test", stranger, "[10.0.0.2:7777]"},
	} {
		p := udpAddresses{local: netip.MustParseAddrPort(c.listen + ":7777")}
		if c.advertise != "" {
			p.advertised = append(p.advertised, netip.MustParseAddrPort(c.advertise))
		}
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(c.cameTo)})
		r := (&http.Request{Host: c.host, RemoteAddr: c.visitor + ":50000"}).WithContext(ctx)
		if got := fmt.Sprint(p.candidates(r)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
