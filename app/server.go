package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/party"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/web"
)

// A server is a match with its ports open.
type server[W, I any] struct {
	*invocation[W, I]
	flags      hostFlags
	plays      bool // the program has a player of its own
	maxPlayers int
	key        transport.Key
	authority  *riposte.Authority[W, I]
	host       *play.Host[W, I]
	crew       crew[W, I]
	bans       *banList
	ports      *ports
	site       *web.Server
	gateway    transport.Link // or nil

	listed *party.Host // nil without --lobby, and the next two are zero
	stage  party.Stage
	term   context.Context

	directories []lobby.Directory
	clerks      []func() // keep the listings up to date
	notices     []string // tell the host where else the match is listed
}

// seats returns the most players that the game takes.
func (inv *invocation[W, I]) seats() int { return cmp.Or(inv.Game.MaxPlayers, 16) }

func (inv *invocation[W, I]) report(err error) { inv.log.Warn("mistake in the rules", "error", err) }

func (inv *invocation[W, I]) newServer(ctx context.Context, flags hostFlags, bots int) (*server[W, I], error) {
	if flags.LAN {
		flags.Listen = beyondLoopback(cmp.Or(flags.Listen, defaultListen))
	}
	s := &server[W, I]{invocation: inv, flags: flags, crew: crew[W, I]{want: bots}}
	steps := []func() error{s.prepare, s.newMatch, s.listen, s.openSite}
	if flags.Lobby != "" {
		steps = []func() error{s.prepare, s.listen, func() error { return s.listInLobby(ctx) }, s.newMatch, s.openSite}
	}
	for _, step := range append(steps, func() error { return s.listOnSteam(ctx) }) {
		if err := step(); err != nil {
			s.abort()
			return nil, err
		}
	}
	s.listOnLAN(ctx)
	s.host = play.NewHost(s.authority, s.hostConfig())
	return s, nil
}

// prepare checks the flags, and reads the files that they name.
func (s *server[W, I]) prepare() error {
	if s.maxPlayers = s.seats(); s.flags.MaxPlayers != nil {
		s.maxPlayers = *s.flags.MaxPlayers
	}
	err := cmp.Or(within("--max-players", s.maxPlayers, 1, s.seats()), within("--bots", s.crew.want, 0, s.seats()),
		s.flags.check())
	if err != nil {
		return err
	}
	if s.key, err = loadKey(s.flags.Key); err != nil {
		return fmt.Errorf("--key: %w", err)
	}
	if s.bans, err = openBans(s.flags.Bans); err != nil {
		return fmt.Errorf("--bans: %w", err)
	}
	return nil
}

// newMatch makes the authority, with its bots.
func (s *server[W, I]) newMatch() (err error) {
	config := riposte.AuthorityConfig{Key: s.key, MaxPlayers: s.maxPlayers}
	if s.listed != nil {
		config = s.stage.Config()
	}
	config.Password, config.NoLagCompensation = s.flags.Password, s.flags.NoLagCompensation
	config.Admit, config.Report = s.admit(config.Admit), s.report
	if s.authority, err = riposte.NewAuthority(s.Game, config); err == nil && s.Setup != nil {
		err = s.Setup(s.authority.World())
	}
	if err != nil {
		return err
	}
	s.chronicle(s.authority)
	s.crew.authority = s.authority
	return s.crew.muster()
}

func (s *server[W, I]) listen() error {
	https, err := s.flags.tlsConfig()
	if err != nil {
		return err
	}
	if s.ports, err = openPorts(cmp.Or(s.flags.Listen, defaultListen)); err == nil {
		s.ports.https = https
	}
	return err
}

// openSite opens the ways in for browsers, and the game's own.
func (s *server[W, I]) openSite() (err error) {
	s.site, err = web.NewServer(web.Config{
		Title: s.Title, ServerKey: s.authority.PublicKey(), UDP: s.ports.udp.Divert(),
		MaxSessions: max(256, 2*s.seats()),
	})
	if err != nil || s.Gateway == nil {
		return err
	}
	gateway, err := s.Gateway(s.log)
	if err == nil {
		s.gateway = gateway
	}
	return err
}

// abort frees what a server that will never run has opened.
func (s *server[W, I]) abort() {
	for _, link := range []transport.Link{s.gateway, s.stage.Link} {
		if link != nil {
			_ = link.Close()
		}
	}
	if s.site != nil {
		_ = s.site.Close()
	}
	if s.ports != nil {
		s.ports.close()
	}
	s.unlist()
}

func (s *server[W, I]) unlist() {
	if s.listed != nil {
		s.listed.Close()
	}
	for _, dir := range s.directories {
		_ = dir.Close() // an entry that is left behind expires
	}
}

// announce prints the links to the match or, if only this machine can reach it, how to change that.
func (s *server[W, I]) announce(howToShare string) {
	s.say("%s is running at %s", s.Title, s.ownPage())
	defer func() {
		for _, notice := range s.notices {
			s.say("%s", notice)
		}
	}()
	switch loopback := s.ports.addr.Addr().IsLoopback(); {
	case s.listed != nil:
		if s.announceListing(); loopback || s.flags.Private || s.flags.TicketsOnly {
			return
		}
	case loopback:
		s.say("Only this machine can join. %s", howToShare)
		return
	}
	links := s.ports.sharedLinks()
	for _, link := range links {
		s.say("Friends on your network can open %s", link)
	}
	if len(links) == 0 {
		s.say("This machine has no network address for friends to open.")
	} else if c := s.ports.https; c != nil && c.Certificates[0].Leaf.Issuer.CommonName == selfSigned {
		s.say("Their browsers will warn that the certificate is self-signed: choose Advanced, and go on.")
	}
}

// run hosts until ctx ends. If the browser client cannot be built it asks noClient, and stops if that gives an error.
func (s *server[W, I]) run(ctx context.Context, noClient func(error) error) error {
	ctx, stop := context.WithCancel(ctx)
	pages := &http.Server{
		Handler:        s.site,
		ReadTimeout:    15 * time.Second,
		WriteTimeout:   10 * time.Minute, // a first build, and then a slow download
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	listener := s.ports.tcp
	if s.ports.https != nil {
		listener = secure(pages, listener, s.ports.https)
	}
	var helpers sync.WaitGroup
	var pagesErr, buildErr error
	helpers.Go(func() {
		defer stop()
		if err := pages.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			pagesErr = err
		}
	})
	helpers.Go(func() {
		if err := s.buildClient(ctx); err != nil && ctx.Err() == nil {
			if buildErr = noClient(err); buildErr != nil {
				stop()
			}
		}
	})
	helpers.Go(func() { s.moderate(ctx) })
	err := s.hostTerm(ctx)
	s.unlist()
	stop()
	_ = pages.Close()
	helpers.Wait()
	return cmp.Or(err, pagesErr, buildErr)
}

func (s *server[W, I]) hostConfig() play.HostConfig {
	links, simulated := []transport.Link{s.ports.udp, s.site}, s.flags.simulated()
	if s.gateway != nil {
		links = append(links, s.gateway)
	}
	var config play.HostConfig
	if s.listed != nil {
		config, links = s.referee().Attend(s.authority, s.stage), append(links, s.stage.Link)
		s.clerks = append(s.clerks, config.OnUpdate, s.watchLobby())
	}
	if simulated {
		for i, link := range links {
			links[i] = netsim.Server(link, s.flags.Net, rand.Uint64(), time.Now)
		}
	}
	config.Links, config.OnNotice = links, s.onNotice
	config.Hurry = func() bool { return simulated || s.site.Sessions() > 0 }
	config.OnUpdate = func() {
		for _, update := range s.clerks {
			update()
		}
	}
	return config
}

func (s *server[W, I]) onNotice(n riposte.Notice) {
	attrs := []any{"player", n.Player, "name", n.Name}
	if n.Reason != "" {
		attrs = append(attrs, "reason", n.Reason)
	}
	s.log.Info(n.Kind.String(), attrs...)
	switch n.Kind {
	case riposte.Joined:
		s.ejectIfBanned(n.Player) // the ban may have come while they loaded the level
	case riposte.Left, riposte.TimedOut, riposte.Kicked:
		_ = s.crew.muster() // it has worked before
	}
}
