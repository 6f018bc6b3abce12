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
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/web"
)

// A server is a match with its ports open.
type server[W, I any] struct {
	*invocation[W, I]
	flags     hostFlags
	authority *riposte.Authority[W, I]
	host      *play.Host[W, I]
	crew      crew[W, I]
	bans      *banList
	ports     *ports
	site      *web.Server
	gateway   transport.Link // or nil
}

// seats returns the most players that the game takes.
func (inv *invocation[W, I]) seats() int { return cmp.Or(inv.Game.MaxPlayers, 16) }

func (inv *invocation[W, I]) report(err error) { inv.log.Warn("mistake in the rules", "error", err) }

func (inv *invocation[W, I]) newServer(flags hostFlags, bots int) (*server[W, I], error) {
	s := &server[W, I]{invocation: inv, flags: flags}
	err := s.newMatch(bots)
	if err != nil {
		return nil, err
	}
	https, err := flags.tlsConfig()
	if err != nil {
		return nil, err
	}
	if s.ports, err = openPorts(cmp.Or(flags.Listen, defaultListen)); err != nil {
		return nil, err
	}
	s.ports.https = https
	s.site, err = web.NewServer(web.Config{
		Title: inv.Title, ServerKey: s.authority.PublicKey(), UDP: s.ports.udp.Divert(),
		MaxSessions: max(256, 2*inv.seats()),
	})
	if err != nil {
		s.ports.close()
		return nil, err
	}
	if inv.Gateway != nil {
		if s.gateway, err = inv.Gateway(inv.log); err != nil {
			_ = s.site.Close()
			s.ports.close()
			return nil, err
		}
	}
	s.host = play.NewHost(s.authority, s.hostConfig())
	return s, nil
}

// newMatch makes the authority, with its bans and bots.
func (s *server[W, I]) newMatch(bots int) error {
	seats := s.seats()
	if s.flags.MaxPlayers != nil {
		seats = *s.flags.MaxPlayers
	}
	err := cmp.Or(within("--max-players", seats, 1, s.seats()), within("--bots", bots, 0, s.seats()))
	if err != nil {
		return err
	}
	key, err := loadKey(s.flags.Key)
	if err != nil {
		return fmt.Errorf("--key: %w", err)
	}
	if s.bans, err = openBans(s.flags.Bans); err != nil {
		return fmt.Errorf("--bans: %w", err)
	}
	s.authority, err = riposte.NewAuthority(s.Game, riposte.AuthorityConfig{
		Key: key, Password: s.flags.Password, MaxPlayers: seats, NoLagCompensation: s.flags.NoLagCompensation,
		Admit: s.bans.admit, Report: s.report,
	})
	if err == nil && s.Setup != nil {
		err = s.Setup(s.authority.World())
	}
	if err != nil {
		return err
	}
	if s.Log != nil {
		s.authority.OnTick(func() { s.Log(s.authority, s.log) })
	}
	s.crew = crew[W, I]{authority: s.authority, want: bots}
	return s.crew.muster()
}

// announce prints the links to the match or, if only this machine can reach it, how to change that.
func (s *server[W, I]) announce(howToShare string) {
	s.say("%s is running at %s", s.Title, s.ports.ownLink())
	if s.ports.addr.Addr().IsLoopback() {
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
	err := s.host.Run(ctx)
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
	if simulated {
		for i, link := range links {
			links[i] = netsim.Server(link, s.flags.Net, rand.Uint64(), time.Now)
		}
	}
	return play.HostConfig{
		Links:    links,
		Hurry:    func() bool { return simulated || s.site.Sessions() > 0 },
		OnNotice: s.onNotice,
	}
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
