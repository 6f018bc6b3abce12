// Package admin is the address at which an operator sees into a game's server or a lobby.
//
//	site, err := admin.Open(flags, log)
//	defer site.Close()
//	site.Metrics.Add(writeTicks)
//	site.Health(noMatchIsStuck)
//	site.Mount(inspector)
//
// Anyone who reaches it may ask /healthz and /readyz. The rest is guarded: by the token if there is one, and otherwise
// by being on loopback and refusing what a browser sends for another site.
package admin

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/net/netutil"

	"github.com/riposte-net/riposte/internal/hosting/metrics"
)

const (
	maxConnections = 256
	maxScrapes     = 4
	writeTimeout   = time.Minute // a profile adds its own length
)

// A Site is a process's admin address. With --admin off it takes every call, and listens nowhere.
type Site struct {
	// Metrics is what /metrics reports. It begins with the Go runtime's and the process's.
	Metrics *metrics.Registry

	health, readiness checks
	started           atomic.Bool
	guard             guard
	guarded           *http.ServeMux

	addr   *net.TCPAddr
	server *http.Server
	served chan struct{}
}

// Open listens and serves until Close. The process is healthy from the first, but not ready until Started.
func Open(flags Flags, log *slog.Logger) (*Site, error) {
	if err := flags.Check(); err != nil {
		return nil, err
	}
	s := &Site{Metrics: new(metrics.Registry), guard: guard{flags.AdminToken}, guarded: http.NewServeMux()}
	if flags.Admin == off {
		return s, nil
	}
	listener, err := net.Listen("tcp", cmp.Or(flags.Admin, defaultAddress))
	if err != nil {
		return nil, fmt.Errorf("--admin: %w: choose another address, or off", err)
	}
	s.addr, s.served = listener.Addr().(*net.TCPAddr), make(chan struct{})
	s.Metrics.Add(metrics.Runtime)
	s.Metrics.Add(metrics.Process)
	s.Ready(func() error {
		if !s.started.Load() {
			return errors.New("starting")
		}
		return s.Healthy()
	})
	s.server = &http.Server{
		Handler: s.routes(), MaxHeaderBytes: 16 << 10, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		WriteTimeout: writeTimeout,
	}
	go func() {
		defer close(s.served)
		if err := s.server.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			log.Error("the admin address has failed", "cause", err)
		}
	}()
	return s, nil
}

func (s *Site) routes() http.Handler {
	s.guarded.Handle("GET /metrics", limited(s.Metrics, maxScrapes))
	routeProfiles(s.guarded)
	all := http.NewServeMux()
	all.Handle("GET /healthz", &s.health)
	all.Handle("GET /readyz", &s.readiness)
	all.Handle("/", s.guard.before(s.guarded))
	return all
}

// limited refuses a request while so many others are being answered.
func limited(handler http.Handler, most int) http.HandlerFunc {
	slots := make(chan struct{}, most)
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
			handler.ServeHTTP(w, r)
		default:
			http.Error(w, fmt.Sprintf("%d such requests are under way: try again", most), http.StatusServiceUnavailable)
		}
	}
}

// Mount puts a handler behind the guard, for every path that is not the site's own. Call it once.
func (s *Site) Mount(handler http.Handler) { s.guarded.Handle("/", handler) }

// Health adds a check whose failure only a restart would mend. It must not block, and anyone may read its error.
func (s *Site) Health(check func() error) { s.health.add(check) }

// Ready adds such a check of whether new players should come here.
func (s *Site) Ready(check func() error) { s.readiness.add(check) }

// Started ends the time in which the process is not ready because it is starting.
func (s *Site) Started() { s.started.Store(true) }

// Healthy returns what /healthz would complain of.
func (s *Site) Healthy() error { return s.health.run() }

// URL returns a link that works on this machine and ends in a slash, or "" if the site is off.
func (s *Site) URL() string {
	if s.addr == nil {
		return ""
	}
	addr := *s.addr
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + addr.String() + "/"
}

// Close stops serving at once.
func (s *Site) Close() {
	if s.server != nil {
		_ = s.server.Close()
		<-s.served
	}
}
