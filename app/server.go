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
	ports     *ports
	site      *web.Server
}

// seats returns the most players that the game takes.
func (inv *invocation[W, I]) seats() int { return cmp.Or(inv.Game.MaxPlayers, 16) }

func (inv *invocation[W, I]) report(err error) { inv.log.Warn("mistake in the rules", "error", err) }

func (inv *invocation[W, I]) newServer(flags hostFlags, bots int) (*server[W, I], error) {
	s := &server[W, I]{invocation: inv, flags: flags}
	var err error
	if s.authority, err = inv.newAuthority(flags, bots); err != nil {
		return nil, err
	}
	if s.ports, err = openPorts(cmp.Or(flags.Listen, defaultListen)); err != nil {
		return nil, err
	}
	s.site, err = web.NewServer(web.Config{
		Title: inv.Title, ServerKey: s.authority.PublicKey(), UDP: s.ports.udp.Divert(),
		MaxSessions: max(256, 2*inv.seats()),
	})
	if err != nil {
		s.ports.close()
		return nil, err
	}
	return s, nil
}

func (inv *invocation[W, I]) newAuthority(flags hostFlags, bots int) (*riposte.Authority[W, I], error) {
	seats := inv.seats()
	if flags.MaxPlayers != nil {
		seats = *flags.MaxPlayers
	}
	err := cmp.Or(within("--max-players", seats, 1, inv.seats()), within("--bots", bots, 0, inv.seats()))
	if err != nil {
		return nil, err
	}
	key, err := loadKey(flags.Key)
	if err != nil {
		return nil, fmt.Errorf("--key: %w", err)
	}
	authority, err := riposte.NewAuthority(inv.Game, riposte.AuthorityConfig{
		Key: key, Password: flags.Password, MaxPlayers: seats, NoLagCompensation: flags.NoLagCompensation,
		Report: inv.report,
	})
	if err == nil && inv.Setup != nil {
		err = inv.Setup(authority.World())
	}
	if err == nil && inv.Log != nil {
		authority.OnTick(func() { inv.Log(authority, inv.log) })
	}
	for i := 0; err == nil && i < min(bots, seats); i++ {
		_, err = authority.AddBot(fmt.Sprint("Bot ", i+1))
	}
	return authority, err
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
	var helpers sync.WaitGroup
	var pagesErr, buildErr error
	helpers.Go(func() {
		defer stop()
		if err := pages.Serve(s.ports.tcp); !errors.Is(err, http.ErrServerClosed) {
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
	err := play.NewHost(s.authority, s.hostConfig()).Run(ctx)
	stop()
	_ = pages.Close()
	helpers.Wait()
	return cmp.Or(err, pagesErr, buildErr)
}

func (s *server[W, I]) hostConfig() play.HostConfig {
	links, simulated := []transport.Link{s.ports.udp, s.site}, s.flags.simulated()
	if simulated {
		for i, link := range links {
			links[i] = netsim.Server(link, s.flags.Net, rand.Uint64(), time.Now)
		}
	}
	return play.HostConfig{
		Links:    links,
		Hurry:    func() bool { return simulated || s.site.Sessions() > 0 },
		OnNotice: s.logNotice,
	}
}

func (s *server[W, I]) logNotice(n riposte.Notice) {
	attrs := []any{"player", n.Player, "name", n.Name}
	if n.Reason != "" {
		attrs = append(attrs, "reason", n.Reason)
	}
	s.log.Info(n.Kind.String(), attrs...)
}

func (s *server[W, I]) buildClient(ctx context.Context) error {
	if s.Client == "" {
		s.site.SetClient(nil, nil)
		return nil
	}
	began := time.Now()
	s.note("Preparing the browser client. Its first build can take a minute.")
	client, err := web.Build(ctx, web.BuildConfig{
		Package: s.Client, Dir: s.sourceDir, Rules: s.Game.Source,
		Progress: func(done, total int) {
			text := fmt.Sprintf("Building the browser client: %d of up to %d packages", done, total)
			s.site.SetProgress(text)
			s.progress(text)
		},
	})
	s.site.SetClient(client, err)
	if err == nil {
		megabytes := float64(len(client.Wasm)) / 1e6
		s.note("The browser client is ready (%.1f MB, %.1f s).", megabytes, time.Since(began).Seconds())
	}
	return err
}
