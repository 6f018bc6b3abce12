package app

import (
	"context"
	"errors"
	"net"
	"os/exec"
	"runtime"

	"github.com/alecthomas/kong"
)

type playFlags struct {
	NoOpen bool `help:"Only host: open no browser or window."`
	Bots   int  `default:"${bots}" help:"Bots that play until people need their seats."`
	hostFlags
	kong.Plugins
}

func (playFlags) Help() string {
	return examples("play", "play --lan --password swordfish", "play --lobby https://lobby.example --migrate",
		"play --net rtt=150ms,jitter=20ms,loss=5%")
}

func (inv *invocation[W, I]) play(ctx context.Context, flags playFlags) error {
	if inv.Client == "" && inv.Window == nil {
		return errors.New("this game has no browser client to play in: use serve, or set Program.Client")
	}
	flags.HTTPS = flags.HTTPS || flags.LAN && inv.HTTPS
	flags.Matches = 1
	s, err := inv.newServer(ctx, flags.hostFlags, flags.Bots)
	if err != nil {
		return err
	}
	s.plays = true
	s.announce("To invite friends on your network, run it again with --lan")
	inv.say("Type help for the host's orders. Press Ctrl+C to stop.")
	if inv.Window != nil && !flags.NoOpen {
		return s.runWithWindow(ctx)
	}
	if !flags.NoOpen {
		go inv.browse(s.first.ownPage())
	}
	return s.run(ctx, func(err error) error { return err })
}

// beyondLoopback turns a loopback address into the same port on every address, and leaves others as they are.
func beyondLoopback(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "localhost" || net.ParseIP(host).IsLoopback() {
		return ":" + port
	}
	return address
}

func (inv *invocation[W, I]) browse(link string) {
	if err := openBrowser(link); err != nil {
		inv.note("No browser could be opened, so open the link yourself.")
	}
}

func openBrowser(link string) error {
	switch runtime.GOOS {
	case "darwin":
		return exec.Command("open", link).Run()
	case "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", link).Run()
	}
	return exec.Command("xdg-open", link).Run()
}
