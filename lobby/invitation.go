package lobby

import (
	"net/netip"
	"net/url"
	"strings"
)

// An Invitation is a link that leads to a lobby, and perhaps to one of its matches.
type Invitation struct {
	// Lobby is the lobby's http or https URL, with no slash at its end.
	Lobby string
	// Match is a match's id, or empty.
	Match string
	// Key, unless it is zero, is the only lobby to trust.
	Key Key
}

// ParseInvitation reads any of these, with or without #lobbykey=KEY at the end:
//
//	lobby.example:7780                                  a lobby, by http
//	https://lobby.example                               a lobby
//	https://lobby.example/join/ID                       a match, as players share it
//	https://game.example/?lobby=LOBBY&match=ID          the page to which the lobby sends a browser
func ParseInvitation(text string) (Invitation, error) {
	u, err := parseWeb(text)
	if err != nil {
		return Invitation{}, err
	}
	var link Invitation
	secrets, _ := url.ParseQuery(u.Fragment) // what can be read is enough
	if key := secrets.Get("lobbykey"); key != "" && link.Key.UnmarshalText([]byte(key)) != nil {
		return Invitation{}, ErrInvalid.Because("the link's key is damaged, so ask for the link again")
	}
	if query := u.Query(); query.Has("lobby") {
		link.Match = query.Get("match")
		u, err = parseWeb(query.Get("lobby"))
		if err != nil {
			return Invitation{}, err
		}
	}
	path := strings.TrimRight(u.EscapedPath(), "/")
	if at := strings.LastIndex(path, "/join/"); at >= 0 {
		path, link.Match = path[:at], path[at+len("/join/"):]
	}
	link.Lobby = u.Scheme + "://" + u.Host + path
	return link, nil
}

func parseWeb(text string) (*url.URL, error) {
	whole := text
	if scheme, _, found := strings.Cut(text, "://"); !found || strings.ContainsAny(scheme, "/?#") {
		whole = "http://" + text
	}
	u, err := url.Parse(whole)
	if err != nil || !isPage(whole) || u.Hostname() == "" {
		return nil, ErrInvalid.Because("%.80q is not a lobby's URL, such as http://127.0.0.1:7780", text)
	}
	return u, nil
}

// String returns the link as players share it.
func (l Invitation) String() string {
	text := l.Lobby
	if l.Match != "" {
		text += "/join/" + l.Match
	}
	if l.Key != (Key{}) {
		text += "#lobbykey=" + l.Key.String()
	}
	return text
}

// Loopback reports whether the link names its lobby by an address that only the lobby's own machine can reach.
func (l Invitation) Loopback() bool {
	u, err := url.Parse(l.Lobby)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || u.Hostname() == "localhost"
}
