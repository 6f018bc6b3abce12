package nat

import (
	"fmt"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/internal/matchmaking/wire"
)

func line(address string, port int, kind string) string {
	return fmt.Sprintf("candidate:1 1 udp 1 %s %d typ %s", address, port, kind)
}

func TestOnlyUnicastUDPCandidatesAreTaken(t *testing.T) {
	for text, want := range map[string]bool{
		line("192.0.2.1", 9, "srflx"):                              true,
		line("2001:db8::1", 9, "host"):                             true,
		line("3f1c.local", 9, "host"):                              true,
		line("224.0.0.251", 9, "host"):                             false,
		line("255.255.255.255", 9, "host"):                         false,
		line("169.254.1.1", 9, "host"):                             false,
		line("0.0.0.0", 9, "host"):                                 false,
		line("example.com", 9, "host"):                             false,
		line("192.0.2.1", 9, strings.Repeat("x", maxCandidate)):    false,
		"candidate:1 1 tcp 1 192.0.2.1 9 typ host tcptype passive": false,
		"": false,
	} {
		if new(candidates).add(text) != want {
			t.Errorf("%q: taken should be %v", text, want)
		}
	}
}

func TestManyOwnAddressesLeaveRoomForTheRelayAndFitASignal(t *testing.T) {
	var c candidates
	for _, kind := range []string{"host", "relay"} {
		for port := range 200 {
			c.add(fmt.Sprintf("%-*s", maxCandidate, line("192.0.2.1", port/2, kind)))
		}
	}
	if c.own != maxOwnCandidates || c.given != maxGivenCandidates {
		t.Errorf("took %d own candidates and %d given", c.own, c.given)
	}
	s := signal{From: fromHost, Candidates: c.lines, description: description{Offer: strings.Repeat("x", 2000)}}
	if _, ok := decode(s.encode(), fromHost); !ok {
		t.Errorf("a signal of %d bytes is refused", len(s.encode()))
	}
}

func TestServersOnLoopbackConfineTheLink(t *testing.T) {
	for urls, want := range map[string]bool{
		"stun:127.0.0.1:3478 turn:localhost:3478?transport=udp stun:[::1]": true,
		"stun:127.0.0.1:3478 turn:192.0.2.1:3478":                          false,
		"stun:localhost.example.com":                                       false,
		"":                                                                 false,
	} {
		config := Config{Servers: func() []wire.ICEServer { return []wire.ICEServer{{URLs: strings.Fields(urls)}} }}
		if config.policy().loopback != want {
			t.Errorf("%q: confined should be %v", urls, want)
		}
	}
}

func FuzzSignal(f *testing.F) {
	f.Add(`{"call":1,"from":"player","ufrag":"a","pwd":"b","candidates":["candidate:1 1 udp 1 ::1 9 typ host","x"]}`)
	f.Add(`{"call":1,"from":"player","offer":"v=0\r\na=candidate:1 1 udp 1 127.0.0.1 9 typ host\r\n"}`)
	f.Add(`{"call":1,"from":"host","answer":"v=0"}`)
	f.Add(`{"call":1,"from":"player","offer":"` + strings.Repeat("x", MaxSignal) + `"}`)
	f.Fuzz(func(t *testing.T, message string) {
		s, ok := decode([]byte(message), fromPlayer)
		smuggled := strings.Contains(s.Offer+"\n"+s.Answer, "candidate")
		if ok && (len(message) > MaxSignal || s.From != fromPlayer || smuggled) {
			t.Errorf("took %+v", s)
		}
		var c candidates
		for _, line := range s.Candidates {
			c.add(line)
		}
	})
}
