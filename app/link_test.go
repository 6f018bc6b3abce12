package app_test

import (
	"strings"
	"testing"

	"github.com/riposte-net/riposte/transport"
)

func expectJoins(t *testing.T, outcomes map[string]string) {
	t.Helper()
	for flags, want := range outcomes {
		_, err := run(t, "bots --players 1 --duration 1ms --join "+flags)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", flags, err, want)
		}
	}
}

var wrongKey = transport.PublicKey{1}.String()

func TestANativeClientKeepsToAServersLink(t *testing.T) {
	s := serve(t, "--password=a&b")
	key, password := s.await(`key is (\S+)\n`), "&password=a%26b"
	expectJoins(t, map[string]string{
		"<HTTPS://" + s.addr + "/#key=" + key + password + ">":     "",
		"https://proxy.test/duel/#udp=" + s.addr + password:        "",
		"http://" + s.addr + "/?name=a#key=" + wrongKey + password: transport.ErrServerKey.Error(),
		s.addr + "#key=" + key[1:] + password:                      "damaged",
		s.addr + "#kye=" + key + password:                          "wrong name",
		s.addr + "#key=" + key + " --server-key=" + wrongKey:       "not the link's key",
	})
}

func TestANativeClientKeepsToALobbysLink(t *testing.T) {
	flag, _ := startLobby(t)
	link := serve(t, flag, "--private", "--password=fish").await(`can join at (\S+)\n`)
	match, pin, _ := strings.Cut(link, "#")
	at, code, _ := strings.Cut(match, "/join/")
	expectJoins(t, map[string]string{
		"<" + link + "&password=fish>": "",
		"https://page.test/?lobby=" + at + "&match=" + code + "#password=fish&" + pin: "",
		match + " " + flag + "#lobbykey=" + wrongKey:                                  "another key than expected",
		match + "#key=" + wrongKey:                                                    "#lobbykey=",
		link + " --server-key=" + wrongKey:                                            "leave out --server-key",
	})
}
