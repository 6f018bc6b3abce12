package invite

import (
	"net/url"
	"strings"
	"unicode"
)

// aroundKey is what a key picks up in a sentence or an address bar. None of it can be part of one.
const aroundKey = " /.,;:!?)>=\"'"

var enclosures = [][2]string{{"<", ">"}, {`"`, `"`}, {"'", "'"}, {"`", "`"}, {"(", ")"}, {"“", "”"}, {"‘", "’"}}

// unwrap undoes what mail, chat and shells do to a whole link.
func unwrap(text string) string {
	text = strings.TrimFunc(text, invisible)
	for _, e := range enclosures {
		if len(text) > 1 && strings.HasPrefix(text, e[0]) && strings.HasSuffix(text, e[1]) {
			text = strings.TrimFunc(text[len(e[0]):len(text)-len(e[1])], invisible)
		}
	}
	if hasPrefixFold(text, "http%3A") || hasPrefixFold(text, "https%3A") {
		return unescape(text)
	}
	return text
}

func invisible(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || '\u200b' <= r && r <= '\u200f'
}

// cutFragment also finds a fragment whose # or = has been percent-encoded.
func cutFragment(text string) (rest, fragment string) {
	rest, fragment, found := strings.Cut(text, "#")
	before, after, _ := strings.Cut(text, "%23")
	if !found && !endsInLink(before) && (opens(after, "=") || opens(after, "%3D")) {
		rest, fragment = before, after
	}
	if opens(fragment, "%3D") {
		encoded, plain, _ := strings.Cut(fragment, "&")
		fragment = unescape(encoded) + "&" + plain
	}
	return rest, fragment
}

// endsInLink reports whether the last parameter of a query is itself a link, to which an encoded # then belongs.
func endsInLink(text string) bool {
	_, query, _ := strings.Cut(text, "?")
	return strings.Contains(unescape(query[strings.LastIndexByte(query, '&')+1:]), "/")
}

// opens reports whether a fragment begins with one of its usual names, and then a sign.
func opens(fragment, sign string) bool {
	for _, name := range []string{"key", "lobbykey", "password", "udp"} {
		if hasPrefixFold(fragment, name+sign) {
			return true
		}
	}
	return false
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// unescape takes text with a stray %, as in a typed password, to be unencoded.
func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}

// escapeHost writes an IPv6 address as a URL has it: with plain brackets, and its zone after %25.
func escapeHost(host string) string {
	if hasPrefixFold(host, "%5B") {
		host = unescape(host)
	}
	if strings.HasPrefix(host, "[") && !strings.Contains(host, "%25") {
		return strings.Replace(host, "%", "%25", 1)
	}
	return host
}
