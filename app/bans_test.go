package app

import (
	"net/netip"
	"path/filepath"
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
)

func TestABanCoversASubscribersAddressesAndNoOthers(t *testing.T) {
	from := func(key byte, ip string) riposte.Visitor {
		remote := netip.AddrPortFrom(netip.MustParseAddr(ip), uint16(key))
		return riposte.Visitor{Key: transport.PublicKey{key}, Addr: transport.Addr{Remote: remote}}
	}
	for _, c := range []struct {
		banned, visitor string
		refused         bool
	}{
		{"192.0.2.7", "192.0.2.7", true},
		{"192.0.2.7", "192.0.2.8", false},
		{"2001:db8:0:1::7", "2001:db8:0:1:ffff::9", true},
		{"2001:db8:0:1::7", "2001:db8:0:2::7", false},
		{"127.0.0.1", "127.0.0.1", false},
	} {
		path := filepath.Join(t.TempDir(), "bans.toml")
		if err := writeBans(path, []ban{banOf(from(1, c.banned), "")}); err != nil {
			t.Fatal(err)
		}
		list, err := openBans(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := list.admit(from(2, c.visitor)); (err != nil) != c.refused {
			t.Errorf("with %s banned, a new key from %s got %v", c.banned, c.visitor, err)
		}
	}
}
