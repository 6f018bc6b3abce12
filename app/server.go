package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte/app/internal/hall"
	"github.com/riposte-net/riposte/app/internal/spool"
	"github.com/riposte-net/riposte/app/internal/vitals"
	"github.com/riposte-net/riposte/internal/hosting/admin"
	"github.com/riposte-net/riposte/transport"
	"github.com/riposte-net/riposte/web"
)

// A server is what the matches of one process share: its flags, key, bans, ports and site.
type server[W, I any] struct {
	*invocation[W, I]
	flags      hostFlags
	plays      bool // the program has a player of its own
	maxPlayers int
	bots       atomic.Int64 // in a new match
	key        transport.Key
	bans       *banList
	replays    *spool.Series // nil without --record
	ports      *ports
	site       *web.Server
	admin      *admin.Site
	vitals     *vitals.Process
	pod        pod
	notices    []string // tell the host where else the match is listed

	first *match[W, I] // opened before the server runs, so that a mistake in the settings stops it at once
	hall  *hall.Hall   // nil unless there may be several

	drainBegun chan struct{}
	drainEnds  atomic.Pointer[time.Time] // nil until then

	mu   sync.Mutex
	open []*match[W, I]
}

// seats returns the most players that the game takes.
func (inv *invocation[W, I]) seats() int { return cmp.Or(inv.Game.MaxPlayers, 16) }

func (inv *invocation[W, I]) report(err error) { logMistake(inv.log, err) }

func (m *match[W, I]) report(err error) { logMistake(m.log, err) }

func logMistake(log *slog.Logger, err error) { log.Warn("mistake in the rules", "cause", err) }

func (inv *invocation[W, I]) newServer(ctx context.Context, flags hostFlags, bots int) (*server[W, I], error) {
	inv.serving = true
	if flags.LAN {
		flags.Listen = beyondLoopback(cmp.Or(flags.Listen, defaultListen))
	}
	s := &server[W, I]{invocation: inv, flags: flags, drainBegun: make(chan struct{})}
	s.bots.Store(int64(bots))
	steps := []func() error{
		s.openAdmin,
		s.prepare,
		s.prepareReplays,
		func() error { return s.joinAgones(ctx) },
		s.listen,
		func() error { return s.openFront(ctx) },
		s.openSite,
		func() error { return s.awaitAgones(ctx) },
		func() error { return s.openFirst(ctx) },
		s.openInspector,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			s.abort()
			return nil, s.explain(s.log, err)
		}
	}
	return s, nil
}

// prepare checks the flags, and reads the files that they name.
func (s *server[W, I]) prepare() error {
	s.maxPlayers = s.seats()
	if s.flags.MaxPlayers != nil {
		s.maxPlayers = *s.flags.MaxPlayers
	}
	err := cmp.Or(within("--max-players", s.maxPlayers, 1, s.seats()),
		within("--bots", int(s.bots.Load()), 0, s.seats()), s.flags.check(), s.flags.checkMatches())
	if err != nil {
		return err
	}
	s.key, err = LoadKey(s.flags.Key)
	if err != nil {
		return fmt.Errorf("--key: %w", err)
	}
	s.bans, err = openBans(s.flags.Bans)
	if err != nil {
		return fmt.Errorf("--bans: %w", err)
	}
	return nil
}

func (s *server[W, I]) listen() (err error) {
	if err := s.flags.Check(); err != nil {
		return usageError{err}
	}
	s.ports, err = openPorts(cmp.Or(s.flags.Listen, defaultListen))
	return err
}

// openSite opens the way in for browsers.
func (s *server[W, I]) openSite() (err error) {
	s.site, err = web.NewServer(web.Config{
		Title: s.Title, ServerKey: s.key.Public(), UDP: s.ports.udp.Divert(),
		Advertise: s.ports.advertised, Origins: s.origins(),
		MaxSessions: max(256, 2*s.seats()*s.flags.Matches),
	})
	return err
}

// abort frees what a server that will never run has opened.
func (s *server[W, I]) abort() {
	defer s.pod.leave()
	if s.first != nil {
		s.first.abort()
	}
	if s.site != nil {
		_ = s.site.Close()
	}
	if s.admin != nil {
		s.admin.Close()
	}
	if s.ports != nil {
		s.ports.close()
	}
}

// announce prints the links to the match or, if only this machine can reach it, how to change that.
func (s *server[W, I]) announce(howToShare string) {
	s.say("%s is running at %s", s.Title, s.first.ownPage())
	defer func() {
		for _, notice := range s.notices {
			s.say("%s", notice)
		}
	}()
	switch loopback := !s.ports.isShared(); {
	case s.first.listed != nil:
		s.first.announceListing()
		if loopback || s.flags.Private || s.flags.TicketsOnly {
			return
		}
	case loopback:
		s.say("Only this machine can join. %s", howToShare)
		return
	}
	s.announceLinks()
}

// run hosts until ctx or a drain ends. If the browser client cannot be built it asks noClient, and stops if that gives
// an error.
func (s *server[W, I]) run(ctx context.Context, noClient func(error) error) error {
	defer s.pod.leave()
	defer s.admin.Close()
	s.announceAdmin()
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
		if err := s.ports.front.Serve(pages, s.ports.tcp); !errors.Is(err, http.ErrServerClosed) {
			pagesErr = err
		}
	})
	helpers.Go(func() {
		if err := s.buildClient(ctx); err != nil && ctx.Err() == nil {
			buildErr = noClient(err)
			if buildErr != nil {
				stop()
			}
		}
	})
	helpers.Go(func() { s.moderate(ctx) })
	err := s.hostMatches(ctx)
	stop()
	_ = pages.Close()
	helpers.Wait()
	return cmp.Or(err, pagesErr, buildErr)
}
