package main

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/lobby/server"
)

type lobbyCommand struct {
	Listen string `default:"127.0.0.1:7780" help:"Where to serve; 0.0.0.0 lets other machines in."`
	Key    string `placeholder:"FILE" help:"The lobby's key, made if missing. The default is in your config folder."`
	URL    string `name:"url" help:"Where people reach the lobby, if that is not what their requests say."`

	Page        []string `placeholder:"GAME=PAGE" sep:"none" help:"Where Join leads: a URL, or a folder to serve."`
	AllowOrigin []string `placeholder:"ORIGIN" help:"Let the pages of another site use the lobby."`
	Accounts    string   `placeholder:"URL" help:"Ask this service whether to let each player in."`
	BehindProxy bool     `help:"Trust X-Forwarded-For and X-Forwarded-Proto."`

	MaxMatches    int `default:"50000" help:"Refuse any more matches than this."`
	MaxSockets    int `default:"50000" help:"Refuse any more connections than this."`
	MaxPerAddress int `default:"256" help:"The same, for one address."`
	Rate          int `default:"20" help:"How often a second an address may connect, list, host or join."`

	Relay relayFlags `embed:"" group:"Relay"`
}

func (lobbyCommand) Help() string {
	return `Examples:

	riposte lobby --listen 0.0.0.0:7780
	riposte lobby --page soldier=https://games.example/soldier/

Open its address in a browser to see the matches, and give it to a game as --lobby URL.`
}

func (c lobbyCommand) Run(ctx context.Context, out console) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	config.Log = slog.New(slog.NewTextHandler(out.stderr, nil))
	listener, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	if config.Key, err = c.loadKey(); err != nil {
		return fmt.Errorf("the lobby's key: %w (choose a file with --key)", err)
	}
	stopRelay, about, err := c.Relay.start(&config, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return err
	}
	defer stopRelay()
	s, err := server.New(config)
	if err != nil {
		return mistake("%w", err)
	}
	defer s.Close()
	fmt.Fprintf(out.stderr, "Lobby at %s\n", c.link(listener.Addr().(*net.TCPAddr), s.Key()))
	fmt.Fprintln(out.stderr, about)
	return serveUntil(ctx, listener, s)
}

func (c lobbyCommand) config() (server.Config, error) {
	config := server.Config{
		URL: c.URL, Origins: c.AllowOrigin, BehindProxy: c.BehindProxy,
		Pages: map[string]string{}, Folders: map[string]fs.FS{},
		Limits: server.Limits{
			Matches: c.MaxMatches, Sockets: c.MaxSockets, SocketsPerAddress: c.MaxPerAddress, Rate: c.Rate,
		},
	}
	if min(c.MaxMatches, c.MaxSockets, c.MaxPerAddress, c.Rate) < 1 {
		return config, mistake("--max-matches, --max-sockets, --max-per-address and --rate must be at least 1")
	}
	if c.Accounts != "" {
		if !isWeb(c.Accounts) {
			return config, mistake("--accounts %s: want an http or https URL", c.Accounts)
		}
		config.Account = server.AskAccounts(c.Accounts)
	}
	for _, text := range c.Page {
		if err := addPage(&config, text); err != nil {
			return config, mistake("--page %s: %w", text, err)
		}
	}
	return config, nil
}

func isWeb(text string) bool {
	return strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
}

func addPage(config *server.Config, text string) error {
	game, page, _ := strings.Cut(text, "=")
	switch {
	case game == "" || page == "":
		return fmt.Errorf("want GAME=URL or GAME=FOLDER, not %q", text)
	case config.Pages[game] != "" || config.Folders[game] != nil:
		return fmt.Errorf("%s has a page already", game)
	case isWeb(page):
		config.Pages[game] = page
		return nil
	}
	if _, err := os.Stat(filepath.Join(page, "index.html")); err != nil {
		return fmt.Errorf("want a URL, or a folder that has a page: %w", err)
	}
	config.Folders[game] = os.DirFS(page)
	return nil
}

func (c lobbyCommand) loadKey() ([]byte, error) {
	if c.Key != "" {
		return server.LoadKey(c.Key)
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	return server.LoadKey(filepath.Join(folder, "riposte", "lobby.key"))
}

func (c lobbyCommand) listen() (net.Listener, error) {
	addr, err := resolve("--listen", c.Listen)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", addr.String())
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	return listener, nil
}

// link returns one that works on this machine at least.
func (c lobbyCommand) link(addr *net.TCPAddr, key lobby.Key) lobby.Link {
	link, err := lobby.ParseLink(c.URL)
	if err != nil {
		if addr.IP.IsUnspecified() {
			addr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: addr.Port}
		}
		link.Lobby = "http://" + addr.String()
	}
	link.Key = key
	return link
}

func serveUntil(ctx context.Context, listener net.Listener, handler http.Handler) error {
	web := &http.Server{
		Handler: handler, MaxHeaderBytes: 16 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 10 * time.Second,
		WriteTimeout: 5 * time.Minute, IdleTimeout: time.Minute,
	}
	defer web.Close()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}
