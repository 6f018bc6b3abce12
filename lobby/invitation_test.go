package lobby_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/testing/fuzztest"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

func TestLinksAreReadInEveryForm(t *testing.T) {
	key := transport.PublicKey{1, 2, 3}
	pin := "#lobbykey=" + key.String()
	for text, want := range map[string]lobby.Invitation{
		"127.0.0.1:7780":                        {Lobby: "http://127.0.0.1:7780"},
		"https://[::1]/play/":                   {Lobby: "https://[::1]/play"},
		"https://a.test/play/join/ABCD" + pin:   {Lobby: "https://a.test/play", Match: "ABCD", Key: key},
		"b.test/?lobby=https://a.test&match=AB": {Lobby: "https://a.test", Match: "AB"},
		"http://b.test/?lobby=a.test" + pin:     {Lobby: "http://a.test", Key: key},
	} {
		got, err := lobby.ParseInvitation(text)
		if again, _ := lobby.ParseInvitation(got.String()); err != nil || got != want || again != want {
			t.Errorf("%s is %#v, %v, and then %#v", text, got, err, again)
		}
	}
	for _, text := range []string{
		"", ":7780", "ftp://a.test", "http://", "a b", "a.test#lobbykey=cut", "b.test?lobby=",
	} {
		if link, err := lobby.ParseInvitation(text); !errors.Is(err, lobby.ErrInvalid) {
			t.Errorf("%q is %#v, %v", text, link, err)
		}
	}
}

// An invitation that is passed on leads to the same match of the same lobby, and pins the same key.
func FuzzInvitation(f *testing.F) {
	fuzztest.LimitMinimizing(f)
	pin := "#lobbykey=" + transport.PublicKey{1, 2, 3}.String()
	for _, text := range []string{
		"127.0.0.1:7780", "<HTTPS://[::1]/play/join/ABCD/" + pin + ">", "b.test/?lobby=https%3A%2F%2Fa.test&match=A+B" + pin,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		link, err := lobby.ParseInvitation(text)
		if err != nil || len(text) > 1000 {
			return
		}
		if !strings.HasPrefix(link.Lobby, "http://") && !strings.HasPrefix(link.Lobby, "https://") {
			t.Fatalf("the lobby is %q", link.Lobby)
		}
		// It may be refused, as when a match's id looks like a misplaced key, but never read as another.
		if again, err := lobby.ParseInvitation(link.String()); err == nil && again != link {
			t.Fatalf("%#v, passed on, is %#v", link, again)
		}
	})
}
