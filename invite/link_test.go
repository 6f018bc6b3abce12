package invite_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/fuzztest"
	"github.com/riposte-net/riposte/invite"
	"github.com/riposte-net/riposte/transport"
)

var (
	key, other = transport.PublicKey{0xfb, 0xff, 3}, transport.PublicKey{4}
	pin        = key.String()
)

var links = map[string]invite.Link{
	"127.0.0.1:7777":      {URL: "http://127.0.0.1:7777", Address: "127.0.0.1:7777"},
	":7777":               {URL: "http://:7777", Address: ":7777"},
	"a.test":              {URL: "http://a.test", Address: "a.test"},
	"[fe80::1%eth0]:7777": {URL: "http://[fe80::1%25eth0]:7777", Address: "[fe80::1%eth0]:7777"},
	"http://%5B::1%5D:9/": {URL: "http://[::1]:9", Address: "[::1]:9"},
	"https://[::1]/":      {URL: "https://[::1]", Address: "[::1]:443"},

	"http://a.test/#key=" + pin:       {URL: "http://a.test", Address: "a.test:80", Key: key},
	"a.test:9#KEY=" + pin + "/":       {URL: "http://a.test:9", Address: "a.test:9", Key: key},
	"a.test:9?key=" + pin + ".":       {URL: "http://a.test:9", Address: "a.test:9", Key: key},
	"http://a.test:9/#password=100%":  {URL: "http://a.test:9", Address: "a.test:9", Password: "100%"},
	"https://a.test/duel/#udp=9":      {URL: "https://a.test/duel", Address: "a.test:9"},
	"https://a.test/#udp=[::1]:9":     {URL: "https://a.test", Address: "[::1]:9"},
	"http://a.test:9/#/menu&keys=abc": {URL: "http://a.test:9", Address: "a.test:9"},
	"http://a.test:9/?state=" + pin:   {URL: "http://a.test:9", Address: "a.test:9"},

	"a.test:9?next=" + url.QueryEscape("/b/#password=x&key="+pin): {URL: "http://a.test:9", Address: "a.test:9"},
	"https://[::1]:9/?name=Ann&match=2#password=a+b%26c&key=" + pin: {
		URL: "https://[::1]:9", Address: "[::1]:9", Match: "2", Password: "a b&c", Key: key,
	},
	"https://l.test#lobbykey=" + pin: {
		URL: "https://l.test", Address: "l.test:443", Lobby: "https://l.test", LobbyKey: key,
	},
	"https://l.test/play/join/AB/#lobbykey=" + pin + "&password=x": {
		URL: "https://l.test/play/join/AB", Address: "l.test:443",
		Lobby: "https://l.test/play", Match: "AB", LobbyKey: key, Password: "x",
	},
	"http://a.test:9/?lobby=" + url.QueryEscape("https://l.test/#lobbykey="+pin) + "&match=AB": {
		URL: "http://a.test:9", Address: "a.test:9", Lobby: "https://l.test", Match: "AB", LobbyKey: key,
	},
}

// pastings returns a link as it may arrive.
func pastings(text string) []string {
	all := []string{text, " " + text + "\r\n", "\ufeff<" + text + "> ", `"` + text + `"`, "“" + text + "”\u00a0"}
	if scheme, rest, found := strings.Cut(text, "://"); found {
		all = append(all, strings.ToUpper(scheme)+"://"+rest, url.QueryEscape(text))
	}
	if rest, fragment, found := strings.Cut(text, "#"); found && !strings.HasPrefix(fragment, "/") {
		all = append(all, rest+"%23"+fragment, rest+"#"+url.QueryEscape(fragment), rest+url.QueryEscape("#"+fragment))
	}
	return all
}

func TestLinksAreReadHoweverTheyArePasted(t *testing.T) {
	for text, want := range links {
		for _, pasted := range pastings(text) {
			if got, err := invite.Parse(pasted); err != nil || got != want {
				t.Errorf("%q is %+v (%v), want %+v", pasted, got, err, want)
			}
		}
	}
}

var mistakes = map[string][]string{
	"neither HOST:PORT": {
		"", "a b", "ftp://a.test", "http://", "http://:9", "a.test:0", "a.test:65536", "u:p@a.test", "[fe80::1%é]:9",
	},
	"damaged": {
		"a:9#key", "a:9#key=", "a:9?match=1#key=" + pin[1:], "a:9#key=" + pin + "A", "a:9#lobbykey=cut",
		"a:9#key=" + transport.PublicKey{}.String(), "a:9#key=" + pin + "?match=2", "a:9?lobby=l%23lobbykey%3Dcut",
	},
	"wrong name": {
		"a:9#kye=" + pin, "a:9#" + pin, "a:9#key:" + pin, "a:9##key=" + pin, "a:9?serverkey=" + pin,
		"a:9#lobby-key=" + pin, "a:9?match=2?key=" + pin, "a:9#x=1;key=cut", "a:9?key%3D" + pin,
	},
	"follow a #":    {"a:9/key=" + pin, "a:9/&key=" + pin},
	"two different": {"a:9#key=" + pin + "&key=" + other.String()},
	"lobby's":       {"l.test/join/AB#key=" + pin},
	"?lobby=":       {"a:9?lobby="},
	"#udp=":         {"a:9#udp=0x/", "a:9#udp="},
	"limit":         {"a:9/" + strings.Repeat("x", 16<<10)},
}

func TestAMistakeInALinkIsNamedAndItsPasswordIsNot(t *testing.T) {
	for want, texts := range mistakes {
		for _, text := range texts {
			sign := "#"
			if strings.Contains(text, "#") {
				sign = "&"
			}
			link, err := invite.Parse(text + sign + "password=swordfish")
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "swordfish") {
				t.Errorf("%.80q is %+v (%v), want an error with %q", text, link, err, want)
			}
		}
	}
}

// Whatever is accepted reads the same when it is written out plainly, and no text before a key makes it vanish.
func FuzzParse(f *testing.F) {
	fuzztest.LimitMinimizing(f)
	for text := range links {
		for _, pasted := range pastings(text) {
			f.Add(pasted)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if link, err := invite.Parse(text + "#&key=" + pin); err == nil && link.Key != key {
			t.Fatalf("the key was dropped: %+v", link)
		}
		link, err := invite.Parse(text)
		if err != nil || len(text) > 1000 || strings.HasPrefix(link.URL, "http://:") {
			return
		}
		query, fragment := url.Values{"match": {link.Match}}, url.Values{"password": {link.Password}}
		if link.Lobby != "" {
			query.Set("lobby", link.Lobby)
		}
		for name, k := range map[string]transport.PublicKey{"key": link.Key, "lobbykey": link.LobbyKey} {
			if k != (transport.PublicKey{}) {
				fragment.Set(name, k.String())
			}
		}
		plain := link.URL + "?" + query.Encode() + "#" + fragment.Encode()
		again, err := invite.Parse(plain)
		if err != nil || again.URL != link.URL || again.Key != link.Key || again.LobbyKey != link.LobbyKey ||
			again.Password != link.Password || (again.Lobby == "") != (link.Lobby == "") {
			t.Fatalf("%+v, written as %q, is %+v (%v)", link, plain, again, err)
		}
	})
}
