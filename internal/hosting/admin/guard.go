package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"

	"github.com/riposte-net/riposte/internal/net/subnet"
)

// A guard admits the operator. A browser on the operator's machine reaches loopback, and remembers a password, for any
// page that it shows, so neither proves who is asking.
type guard struct{ token string }

func (g guard) before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case fromAnotherSite(r):
			http.Error(w, "the admin address does not answer other sites' pages", http.StatusForbidden)
		case g.token == "" && !subnet.IsLoopback(r.Host): // a name rebound to loopback, or a proxy
			http.Error(w, "ask for localhost or 127.0.0.1, or start with --admin-token", http.StatusForbidden)
		case g.token != "" && !g.knows(r):
			w.Header().Set("WWW-Authenticate", `Basic realm="Riposte: any name, and the admin token as the password"`)
			http.Error(w, "give the admin token, as a bearer token or as the password", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// knows takes no cookie, since a browser would send that to every port of the host.
func (g guard) knows(r *http.Request) bool {
	_, given, basic := r.BasicAuth()
	if scheme, rest, _ := strings.Cut(r.Header.Get("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
		given = rest
	}
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.token))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1
}

// fromAnotherSite lets a link to the front page be followed. Browsers send Sec-Fetch-Site only to loopback and over
// HTTPS; elsewhere, Origin comes with every request that could change something or be read.
func fromAnotherSite(r *http.Request) bool {
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return false
	case "":
		origin := r.Header.Get("Origin")
		_, host, _ := strings.Cut(origin, "://")
		return origin != "" && !strings.EqualFold(host, r.Host)
	}
	return r.Method != http.MethodGet || r.URL.Path != "/" || r.Header.Get("Sec-Fetch-Dest") != "document"
}
