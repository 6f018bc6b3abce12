package connect

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func TestRefusalsMatchTheirReasons(t *testing.T) {
	ban := func(p Peer) error { return errors.New(string(p.Hello) + " is banned") }
	for _, c := range []struct {
		config ListenConfig
		dialer Dialer
		want   error
		text   string
	}{
		{ListenConfig{Protocol: "v2"}, Dialer{Protocol: "v1"}, transport.ErrVersion, "v2"},
		{ListenConfig{Password: "sesame"}, Dialer{}, transport.ErrPassword, "password"},
		{ListenConfig{Admit: ban}, Dialer{Hello: []byte("eve")}, transport.ErrRefused, "eve is banned"},
		{ListenConfig{}, Dialer{ServerKey: transport.PublicKey{1}}, transport.ErrServerKey, "key"},
	} {
		synctest.Test(t, func(t *testing.T) {
			n, _ := newNetwork(t, "rtt=50ms", c.config)
			if _, err := n.dial(c.dialer); !errors.Is(err, c.want) || !strings.Contains(err.Error(), c.text) {
				t.Errorf("got %v, want %v with the text %q", err, c.want, c.text)
			}
		})
	}
}

func TestEachEndLearnsWhoTheOtherIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, l := newNetwork(t, "", ListenConfig{Password: "sesame"})
		key, err := transport.NewKey(nil)
		must(t, err)
		client, err := n.dial(Dialer{Key: key, ServerKey: l.PublicKey(), Password: "sesame", Hello: []byte("ada")})
		must(t, err)
		server, err := l.Accept(t.Context())
		must(t, err)
		if p := server.Peer(); p.Key != key.Public() || string(p.Hello) != "ada" {
			t.Errorf("the server sees %+v", p)
		}
		if p := client.Peer(); p.Key != l.PublicKey() || p.Addr != l.LocalAddr() {
			t.Errorf("the client sees %+v", p)
		}
	})
}

func TestAFullBacklogRefusesUntilOneIsAccepted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, l := newNetwork(t, "rtt=50ms", ListenConfig{Backlog: 1})
		first, err := n.dial(Dialer{})
		must(t, err)
		must(t, first.Send(t.Context(), reliable, []byte("early")))
		must(t, first.Close())
		_, err = n.dial(Dialer{})
		wantError(t, err, transport.ErrFull)
		server, err := l.Accept(t.Context())
		must(t, err)
		expect(t, server, "early")
		_, err = n.dial(Dialer{})
		must(t, err)
	})
}

func TestAnUnansweredDialEndsWithItsContextOrTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, _ := newNetwork(t, "loss=100%", ListenConfig{})
		_, err := Dialer{}.dialOn(within(t, time.Second), n.newPort(), n.ports[0].addr)
		wantError(t, err, context.DeadlineExceeded)
		_, err = n.dial(Dialer{})
		wantError(t, err, transport.ErrTimeout)
	})
}

func TestBadSettingsAreNamed(t *testing.T) {
	_, noPort := Dial(t.Context(), "127.0.0.1")
	_, backlog := ListenConfig{Backlog: -1}.Listen("127.0.0.1:0")
	_, timeout := ListenConfig{Timeout: -1}.Listen("127.0.0.1:0")
	for want, err := range map[string]error{"HOST:PORT": noPort, "Backlog": backlog, "Timeout": timeout} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a word of %s", err, want)
		}
	}
}
