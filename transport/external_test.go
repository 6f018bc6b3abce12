package transport_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/transport"
)

type agreed = func([]byte, error)

func withKey(public transport.PublicKey, agree func(transport.PublicKey, agreed)) transport.ClientConfig {
	var config transport.ClientConfig
	pair := private.Edit(&config.Key)
	pair.Public, pair.External = public, &agree
	return config
}

func TestExternalKeyProvesItselfInItsOwnTime(t *testing.T) {
	n, key := newNetwork(t, 1, transport.ServerConfig{}), must(transport.NewKey(nil))
	var asked []func()
	p := n.dial("rtt=100ms", withKey(key.Public(), func(peer transport.PublicKey, done agreed) {
		asked = append(asked, func() { private.Get(key).Agree(peer, done) })
	}))
	n.run(2 * time.Second)
	if len(asked) != 1 || p.Conn() != nil || p.Err() != nil {
		t.Fatalf("the key was asked %d times, and the client's error is %v", len(asked), p.Err())
	}
	asked[0]()
	n.await("the connection", time.Second, func() bool { return p.Conn() != nil })
	if p.remote.PeerKey() != key.Public() {
		t.Errorf("the server knows the client as %v, not %v", p.remote.PeerKey(), key.Public())
	}
	if near, far := p.Conn().Stats().RTT, p.remote.Stats().RTT; max(near, far) > 150*time.Millisecond {
		t.Errorf("the wait for the key counted as lag: the round trips are %v and %v", near, far)
	}
}

func TestExternalKeyThatFailsEndsTheHandshakeWithTheCause(t *testing.T) {
	key, other := must(transport.NewKey(nil)), must(transport.NewKey(nil))
	for want, agree := range map[string]func(transport.PublicKey, agreed){
		"unplugged":                 func(_ transport.PublicKey, done agreed) { done(nil, errors.New("unplugged")) },
		"secret is 0 bytes":         func(_ transport.PublicKey, done agreed) { done(nil, nil) },
		"key gave no answer":        func(transport.PublicKey, agreed) {},
		"no answer from the server": private.Get(other).Agree,
	} {
		p := newNetwork(t, 1, transport.ServerConfig{}).try("rtt=20ms", withKey(key.Public(), agree))
		if p.remote != nil || p.Err() == nil || !strings.Contains(p.Err().Error(), want) {
			t.Errorf("got %v, want %q", p.Err(), want)
		}
	}
}

func TestExternalKeyIsNeitherWrittenOutNorAServers(t *testing.T) {
	config := withKey(transport.PublicKey{1}, nil).Config
	if text, err := config.Key.MarshalText(); err == nil {
		t.Errorf("it was written as %q", text)
	}
	if _, err := transport.NewServer(transport.ServerConfig{Config: config}); err == nil {
		t.Error("a server took it")
	}
}
