package process

import (
	"log/slog"
	"net/netip"
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte/internal/net/https"
	"github.com/riposte-net/riposte/invite"
)

func portsAt(t *testing.T, listen string, flags https.Flags) *ports {
	addr := netip.MustParseAddrPort(listen)
	front, err := flags.Open(addr.Port(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return &ports{addr: addr, front: front}
}

func TestOnlyOtherMachinesAreGivenHTTPSLinks(t *testing.T) {
	p := portsAt(t, "0.0.0.0:7777", https.Flags{Cert: filepath.Join(t.TempDir(), "https.pem")})
	own, shared := p.ownLink(), p.link(netip.MustParseAddr("192.0.2.1"))
	if own != "http://127.0.0.1:7777/" || shared != "https://192.0.2.1:7777/" {
		t.Fatal(own, shared)
	}
}

func TestAPrintedLinkLeadsNativeClientsToTheUDPPort(t *testing.T) {
	const proxy = "https://games.test/duel/"
	cert := filepath.Join(t.TempDir(), "https.pem")
	for _, c := range []struct {
		listen string
		flags  https.Flags
		want   string
	}{
		{"[2001:db8::1]:7777", https.Flags{}, "[2001:db8::1]:7777"},
		{"10.0.0.2:443", https.Flags{URL: proxy, Advertise: "203.0.113.7", Cert: cert}, "games.test:443"},
		{"10.0.0.2:80", https.Flags{Advertise: "games.test"}, "games.test:80"},
		{"10.0.0.2:7777", https.Flags{URL: proxy}, "games.test:7777"},
		{"10.0.0.2:7777", https.Flags{URL: proxy, Advertise: "[2001:db8::1]:9000"}, "[2001:db8::1]:9000"},
	} {
		printed := portsAt(t, c.listen, c.flags).sharedLinks()[0]
		if link, err := invite.Parse(printed); err != nil || link.Address != c.want {
			t.Errorf("%s leads to %q (%v), want %s", printed, link.Address, err, c.want)
		}
	}
}

func TestAFarLobbyIsToldWhatOthersCanReach(t *testing.T) {
	const proxy = "https://games.test/duel/"
	for _, c := range []struct {
		listen        string
		flags         https.Flags
		address, page string
	}{
		{"127.0.0.1:7777", https.Flags{}, "", ""},
		{"127.0.0.1:7777", https.Flags{URL: proxy}, "", proxy},
		{"10.0.0.2:7777", https.Flags{URL: proxy}, "10.0.0.2:7777", proxy},
		{"10.0.0.2:7777", https.Flags{Advertise: "203.0.113.7:9000"}, "203.0.113.7:9000", "http://203.0.113.7:9000/"},
	} {
		if address, page := portsAt(t, c.listen, c.flags).listed(false); address != c.address || page != c.page {
			t.Errorf("on %s with %+v: listed %q and %q", c.listen, c.flags, address, page)
		}
	}
}
