package app

import (
	"context"

	"github.com/alecthomas/kong"

	"github.com/riposte-net/riposte/internal/admin"
)

// defaultListen is loopback: nobody else can join until the host says so.
const defaultListen = "127.0.0.1:7777"

// hostFlags are what play and serve share.
type hostFlags struct {
	Listen     string `placeholder:"HOST:PORT" help:"The page's TCP and the match's UDP port (127.0.0.1:7777)."`
	LAN        bool   `name:"lan" help:"Let others on your network find and join the match, and print its link."`
	MaxPlayers *int   `placeholder:"N" help:"Seats in the match, if fewer than the game has."`
	Password   string `help:"Admit only those who know it."`
	Key        string `file:"" placeholder:"FILE" help:"Keep the server's key in this file, across restarts."`
	Bans       string `file:"" placeholder:"FILE" help:"Keep the bans in this file, and follow edits to it."`
	listingFlags
	steamFlags
	httpsFlags `embed:"" group:"On the internet"`
	Operator   admin.Flags `embed:"" group:"Operating"`
	configFlag
	netFlag
	lagFlag
}

type serveFlags struct {
	Bots int `help:"Bots that play until people need their seats."`
	hostFlags
	kong.Plugins
}

func (serveFlags) Help() string {
	return examples("serve --listen :7777", "serve --listen :7777 --max-players 8 --password swordfish",
		"serve --listen :7777 --lobby https://lobby.example --region eu", "serve --config server.toml")
}

func (inv *invocation[W, I]) serve(ctx context.Context, flags serveFlags) error {
	s, err := inv.newServer(ctx, flags.hostFlags, flags.Bots)
	if err != nil {
		return err
	}
	s.announce("To admit other machines, add --listen :" + s.ports.port())
	inv.say("Native clients join UDP port %s; the server's key is %s", s.ports.port(), s.key.Public())
	inv.say("Type help for the host's orders.")
	return s.run(ctx, s.doWithoutBrowsers)
}

func (s *server[W, I]) doWithoutBrowsers(cause error) error {
	s.log.Warn("browsers cannot join, but native clients can", "cause", cause)
	return nil
}
