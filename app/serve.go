package app

import (
	"context"
	"errors"
	"time"

	"github.com/alecthomas/kong"

	"github.com/riposte-net/riposte/internal/hosting/admin"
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
	recordFlag
	configFlag
	netFlag
	lagFlag

	// These are flags of serve alone.
	Matches int           `kong:"-"`
	Drain   time.Duration `kong:"-"`
	Agones  bool          `kong:"-"`
}

type serveFlags struct {
	Bots    int           `help:"Bots that play until people need their seats."`
	Matches int           `default:"1" placeholder:"N" help:"Run up to this many matches on the port, opened as players come (1)."`
	Drain   time.Duration `default:"1m" group:"Operating" help:"The longest that rounds may go on after SIGTERM."`
	Agones  bool          `group:"Operating" help:"Report to Agones, and advertise the address that it gives."`
	hostFlags
	kong.Plugins
}

func (serveFlags) Help() string {
	return examples("serve --listen :7777", "serve --listen :7777 --max-players 8 --password swordfish",
		"serve --listen :7777 --lobby https://lobby.example --region eu", "serve --matches 20 --drain 10m",
		"serve --config server.toml")
}

func (inv *invocation[W, I]) serve(ctx context.Context, flags serveFlags) error {
	if flags.Drain < 0 {
		return mistake("--drain must not be negative, as %v is", flags.Drain)
	}
	flags.hostFlags.Matches, flags.hostFlags.Drain, flags.hostFlags.Agones = flags.Matches, flags.Drain, flags.Agones
	s, err := inv.newServer(ctx, flags.hostFlags, flags.Bots)
	if errors.Is(err, errStoodDown) {
		return nil
	} else if err != nil {
		return err
	}
	inv.onTerm.Store(new(s.drain))
	s.announce("To admit other machines, add --listen :" + s.ports.port())
	inv.say("Native clients join UDP port %s; the server's key is %s", s.ports.port(), s.key.Public())
	s.announceMatches()
	inv.say("Type help for the host's orders.")
	return s.run(ctx, s.doWithoutBrowsers)
}

func (s *server[W, I]) doWithoutBrowsers(cause error) error {
	s.log.Warn("browsers cannot join, but native clients can", "cause", cause)
	return nil
}
