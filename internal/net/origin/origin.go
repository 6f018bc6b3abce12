// Package origin decides which other sites' pages may use a server.
package origin

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// Of returns a URL's origin as a browser writes it, or "" if it is not http or https.
func Of(link string) string {
	u, err := url.Parse(link)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

// A Set is the origins that an operator admits. The zero Set admits none.
type Set struct {
	named    []string
	families []family
	all      bool
}

// A family is the subdomains of one site: what comes before and after the star.
type family struct{ scheme, suffix string }

// Parse reads a list of these:
//
//	https://games.example     that origin
//	https://*.games.example   its subdomains at any depth, but not itself
//	*                         every page, even a sandboxed frame or a file, whose origin is "null"
func Parse(patterns []string) (Set, error) {
	var s Set
	for _, pattern := range patterns {
		if pattern == "*" {
			s.all = true
			continue
		}
		origin := Of(pattern)
		scheme, suffix, starred := strings.Cut(origin, "://*.")
		switch {
		case !isBare(pattern), strings.Contains(scheme+suffix, "*"), starred && suffix == "":
			return Set{}, fmt.Errorf("%.100q is not an origin, such as https://games.example, "+
				"https://*.games.example or *", pattern)
		case strings.ContainsFunc(origin, func(r rune) bool { return r > unicode.MaxASCII }):
			return Set{}, fmt.Errorf("%.100q is not an origin as browsers send it: use the name's xn-- form", pattern)
		case starred:
			s.families = append(s.families, family{scheme + "://", "." + suffix})
		default:
			s.named = append(s.named, origin)
		}
	}
	return s, nil
}

// isBare reports whether a link has an origin and nothing else. A path would promise a limit that cannot be kept.
func isBare(link string) bool {
	_, host, _ := strings.Cut(link, "://")
	return Of(link) != "" && !strings.ContainsAny(strings.TrimSuffix(host, "/"), "/?#@")
}

// Names reports whether an origin is in the set by its own name, and not just by a star.
func (s Set) Names(origin string) bool { return slices.Contains(s.named, origin) }

// Admits reports whether the value of an Origin header is in the set.
func (s Set) Admits(origin string) bool {
	return s.all || s.Names(origin) || slices.ContainsFunc(s.families, func(f family) bool {
		return strings.HasPrefix(origin, f.scheme) && strings.HasSuffix(origin, f.suffix) && Of(origin) == origin
	})
}

// Share lets a page that admits accepts read the answer to its request, though never one made with cookies. It reports
// whether the request only asked for that leave, and so has been answered.
func Share(w http.ResponseWriter, r *http.Request, admits func(*http.Request) bool) (answered bool) {
	h, origin := w.Header(), r.Header.Get("Origin")
	h.Add("Vary", "Origin")
	if origin == "" || !admits(r) {
		return false
	}
	h.Set("Access-Control-Allow-Origin", origin)
	if r.Method != http.MethodOptions {
		return false
	}
	h.Set("Access-Control-Allow-Headers", "Content-Type")
	h.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true
}
