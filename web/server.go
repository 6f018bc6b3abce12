// Package web lets browsers into a match. A [Server] serves the game's page and its wasm client, and is the
// [transport.Link] that the pages' packets come in on.
//
//	page, err := web.Build(ctx, web.BuildConfig{Title: "Duel", Package: "example.com/duel/client", Rules: game.Source})
//	site, err := web.NewServer(web.Config{Page: page, UDP: udp.Divert()})
//	go http.Serve(listener, site)
//	err = play.NewHost(authority, play.HostConfig{Links: []transport.Link{udp, site}}).Run(ctx)
//
// A page opens a WebSocket and a WebRTC data channel together, as two carriers of one session. It plays on whichever
// opens first and moves to the data channel when it can, and the match sees one peer throughout. Package
// [github.com/riposte-net/riposte/web/page] is the browser's half.
//
// The routes are relative, so the handler can be mounted under a prefix:
//
//	GET  /socket?session=ID  a WebSocket, with one packet in each binary message
//	POST /rtc?session=ID     an SDP offer in, the answer out
//	anything else            Config.Page
package web

import (
	"cmp"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/riposte-net/riposte/internal/net/origin"
	"github.com/riposte-net/riposte/transport"
)

// Config describes a Server. Its zero value serves WebSockets to its own page alone.
type Config struct {
	// Page serves the game's page and its files. It is usually the result of [Build].
	Page http.Handler
	// UDP is the port for WebRTC, usually the result of Divert on the match's socket. The server closes it. Without
	// it, pages use WebSockets.
	UDP net.PacketConn
	// Advertise lists up to four addresses at which pages reach that port from beyond a NAT.
	Advertise []netip.AddrPort
	// Origins lists other sites whose pages may connect and load the client: "https://games.example", its subdomains as
	// "https://*.games.example", or "*" for all.
	Origins []string
	// MaxSessions limits the pages connected at once; more get status 503. The default is 256.
	MaxSessions int
	// MaxSessionsPerHost is the same limit for one IPv4 address or IPv6 /64. The default is 64. A page's address is
	// its request's RemoteAddr, so behind a reverse proxy set that first.
	MaxSessionsPerHost int
}

// A Server is an [http.Handler] for browsers, and a [transport.Link] for the goroutine that owns the match.
type Server struct {
	origins  origin.Set
	routes   *http.ServeMux
	sessions *sessions
	rtc      *rtcPort // nil without Config.UDP
}

// NewServer returns a server.
func NewServer(config Config) (*Server, error) {
	origins, err := origin.Parse(config.Origins)
	if err != nil {
		return nil, err
	}
	s := &Server{
		origins:  origins,
		routes:   http.NewServeMux(),
		sessions: newSessions(cmp.Or(config.MaxSessions, 256), cmp.Or(config.MaxSessionsPerHost, 64)),
	}
	s.routes.HandleFunc("GET /socket", s.inSession(serveWebSocket))
	if config.Page != nil {
		s.routes.Handle("/", config.Page)
	}
	if config.UDP != nil {
		s.rtc, err = newRTCPort(config.UDP, config.Advertise)
		if err != nil {
			return nil, err
		}
		s.routes.HandleFunc("POST /rtc", s.inSession(s.rtc.serveOffer))
	}
	return s, nil
}

// ServeHTTP serves the routes that the package's documentation lists.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if !origin.Share(w, r, s.trusts) {
		s.routes.ServeHTTP(w, r)
	}
}

// inSession admits a request to the session that it names, which it makes if need be.
func (s *Server) inSession(serve func(http.ResponseWriter, *http.Request, *session)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !s.trusts(r) {
			http.Error(w, "pages from this origin may not join: open the server's own page, or see --allow-origin",
				http.StatusForbidden)
			return
		}
		id := r.URL.Query().Get("session")
		if len(id) < 16 || len(id) > 64 {
			http.Error(w, "session must be a random text of 16 to 64 bytes", http.StatusBadRequest)
			return
		}
		session, err := s.sessions.enter(id, r.RemoteAddr)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		defer session.release()
		serve(w, r, session)
	}
}

// trusts reports whether a request is from no page, the server's own, or one of Config.Origins.
func (s *Server) trusts(r *http.Request) bool {
	from := r.Header.Get("Origin")
	u, err := url.Parse(from)
	return from == "" || err == nil && u.Host != "" && strings.EqualFold(u.Host, r.Host) || s.origins.Admits(from)
}

// Sessions returns the number of pages that are connected or connecting. Any goroutine may call it.
func (s *Server) Sessions() int { return len(s.sessions.all()) }

// Receive hands deliver the packets that pages have sent: up to 128 from each, the excess having been dropped.
func (s *Server) Receive(deliver func(transport.Packet)) error {
	for _, session := range s.sessions.all() {
		session.in.Drain(deliver)
	}
	return s.sessions.err()
}

// Send queues a packet for a page, or drops it if 128 are waiting.
func (s *Server) Send(p transport.Packet) {
	if session := s.sessions.at(p.Addr); session != nil {
		session.out.Put(p)
	}
}

// Flush reports whether the server is closed. Each session's goroutine sends its packets as they are queued.
func (s *Server) Flush() error { return s.sessions.err() }

// Close ends every session and refuses new ones.
func (s *Server) Close() error {
	s.sessions.close()
	if s.rtc == nil {
		return nil
	}
	return s.rtc.mux.Close()
}
