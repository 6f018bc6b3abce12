package app

import (
	"context"
	"errors"
	"os/exec"
	"runtime"

	"github.com/alecthomas/kong"

	"github.com/riposte-net/riposte/internal/browser/assets"
	"github.com/riposte-net/riposte/internal/hosting/process"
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
	flags.Front.HTTPS = flags.Front.HTTPS || flags.LAN && inv.HTTPS
	s, err := inv.openServer(ctx, flags.hostFlags, process.Config[W, I]{Bots: flags.Bots, Matches: 1, Plays: true})
	if err != nil {
		return err
	}
	inv.console.Say("Type help for the host's orders. Press Ctrl+C to stop.")
	if inv.Window != nil && !flags.NoOpen {
		return inv.playInWindow(ctx, s, flags.LobbyFlags)
	}
	if !flags.NoOpen {
		go inv.browse(s.OwnPage())
	}
	return s.Run(ctx, func(ctx context.Context, site *assets.Site) error { return inv.serveClient(ctx, site, playing) })
}

func (inv *invocation[W, I]) browse(link string) {
	if err := openBrowser(link); err != nil {
		inv.console.Note("No browser could be opened, so open the link yourself.")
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
