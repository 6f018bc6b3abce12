package app

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"

	"github.com/riposte-net/riposte/steam"
)

type steamFlags struct {
	Steam        uint32 `placeholder:"APPID" help:"List or find the match among this app's Steam lobbies."`
	SteamLibrary string `file:"" placeholder:"FILE" help:"The Steamworks library, if it is not beside the program."`
}

func (f steamFlags) openSteam(config steam.Config) (*steam.Directory, error) {
	config.App, config.Library = f.Steam, f.SteamLibrary
	dir, err := steam.Open(config)
	if errors.Is(err, steam.ErrNoLibrary) {
		err = fmt.Errorf("%w, or name it with --steam-library", err)
	}
	if err != nil {
		return nil, fmt.Errorf("--steam: %w", err)
	}
	return dir, nil
}

func (m *match[W, I]) listOnSteam(ctx context.Context) error {
	switch f := m.flags; {
	case f.Steam == 0:
		return nil
	case f.lobbyOnly():
		return mistake("--steam shows the server's address and gives no tickets: " +
			"leave out --private, --tickets-only and --relay-only")
	}
	at, err := m.steamAddress()
	if err != nil {
		return err
	}
	dir, err := m.flags.openSteam(steam.Config{HostKey: m.authority.PublicKey(), Log: m.log})
	if err != nil {
		return err
	}
	match, err := m.listIn(ctx, dir, at)
	if err != nil {
		return fmt.Errorf("--steam: %w", err)
	}
	m.notices = append(m.notices, fmt.Sprintf("The match is on Steam as lobby %s, at %s", match.ID, at))
	return nil
}

// steamAddress never guesses a private address, which would send strangers into their own networks.
func (s *server[W, I]) steamAddress() (netip.AddrPort, error) {
	if address := s.ports.front.Address(); address != "" {
		if beyond := s.ports.advertised; len(beyond) > 0 && beyond[0].Addr().Is4() {
			return beyond[0], nil
		}
		return netip.AddrPort{}, mistake("--steam needs an IPv4 address, and %s has none", address)
	}
	at, ips := s.ports.addr, machineAddrs()
	if !at.Addr().IsUnspecified() {
		return at, nil
	}
	carrierNAT := netip.MustParsePrefix("100.64.0.0/10")
	public := func(ip netip.Addr) bool { return ip.Is4() && !ip.IsPrivate() && !carrierNAT.Contains(ip) }
	if i := slices.IndexFunc(ips, public); i >= 0 {
		return netip.AddrPortFrom(ips[i], at.Port()), nil
	}
	return at, mistake("--steam: this machine has no public IPv4 address: forward UDP port %d to it, "+
		"and give the router's address with --advertise IP:PORT", at.Port())
}
