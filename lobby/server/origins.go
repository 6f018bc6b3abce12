package server

import (
	"crypto/hmac"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/riposte-net/riposte/lobby"
)

// A page may use the lobby if the operator trusts its origin. Anyone can list a match that names any page, so such a
// page's origin is confined to that one match, and the visitor's cookies do not count for it.

// originOf returns a URL's origin as a browser writes it, or "" if it is not http or https.
func originOf(text string) string {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

func trustedOrigins(c Config) (map[string]bool, error) {
	trusted := map[string]bool{}
	for _, text := range c.Origins {
		u, _ := url.Parse(text) // originOf reports the failure
		if originOf(text) == "" || strings.Trim(u.Path, "/") != "" || strings.Contains(text, "*") {
			return nil, fmt.Errorf("%q is not an origin, such as https://games.example", text)
		}
		trusted[originOf(text)] = true
	}
	for game, page := range c.Pages {
		if originOf(page) == "" {
			return nil, fmt.Errorf("the page for %s, %q, is not an http or https URL", game, page)
		}
		trusted[originOf(page)] = true
	}
	return trusted, nil
}

// baseURL returns the lobby's own URL.
func (s *Server) baseURL(r *http.Request) string {
	switch {
	case s.config.URL != "":
		return s.config.URL
	case r.TLS != nil, s.config.BehindProxy && r.Header.Get("X-Forwarded-Proto") == "https":
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

// trusts reports whether a request is from no page, or from one that may do everything.
func (s *Server) trusts(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	return origin == "" || s.origins[origin] || origin == originOf(s.baseURL(r)) ||
		origin == originOf("http://"+r.Host) && r.TLS == nil || origin == originOf("https://"+r.Host)
}

// confine returns the one match that a request's page may take part in, or "" if it may in any.
func (s *Server) confine(r *http.Request) (match string, err error) {
	if s.trusts(r) {
		return "", nil
	}
	origin, query := r.Header.Get("Origin"), r.URL.Query()
	match = readID(query.Get("match"))
	if hmac.Equal([]byte(query.Get("pass")), []byte(s.pass(origin, match))) {
		return match, nil
	}
	if m, err := s.matches.find(r.Context(), match); err == nil && s.isFrom(r, m.Listing.Page) {
		return match, nil
	}
	return "", strangeOrigin(r)
}

// isFrom reports whether a request comes from a page. On the machine that serves it, it is also known by loopback.
func (s *Server) isFrom(r *http.Request, page string) bool {
	u, err := url.Parse(page)
	if err != nil || page == "" {
		return false
	}
	origins := []string{originOf(page)}
	if u.Hostname() == s.clientAddr(r).String() && u.Port() != "" {
		for _, host := range []string{"127.0.0.1", "[::1]", "localhost"} {
			origins = append(origins, u.Scheme+"://"+host+":"+u.Port())
		}
	}
	return slices.Contains(origins, r.Header.Get("Origin"))
}

// pass lets a page back into its match after the listing that named it is gone, with its host or in a restart.
func (s *Server) pass(origin, match string) string {
	return base64.RawURLEncoding.EncodeToString(s.mac("origin", origin, match)[:16])
}

func strangeOrigin(r *http.Request) error {
	return lobby.ErrForbidden.Because("pages from %.100q may not use this lobby: start it with --allow-origin",
		r.Header.Get("Origin"))
}
