package ripostetest_test

import (
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/transport"
)

func TestTheLongestListOfBansHoldsUnderEveryLaterHost(t *testing.T) {
	p := newParty(t, 3)
	banned, pardoned := must(transport.NewKey(nil)), must(transport.NewKey(nil))
	keys := make([]transport.PublicKey, 1<<14+1)
	for i := range keys {
		keys[i] = transport.PublicKey{byte(i), byte(i >> 8), 31: 1}
	}
	keys[0], keys[1] = banned.Public(), pardoned.Public()
	if p.Authority().SetBanned(keys) == nil {
		t.Error("it took a list that is over the limit")
	}
	must(0, p.Authority().SetBanned(keys[:1<<14]))
	p.Run(3 * time.Second)
	p.KillHost()
	p.RunUntil(10*time.Second, p.Migrated)
	p.Run(5 * time.Second)
	p.HandOver()
	epoch := private.Get(p.Authority()).Epoch()
	p.RunUntil(10*time.Second, func() bool { return private.Get(p.Authority()).Epoch() > epoch && p.Migrated() })

	eve := p.Dial(ledgerGame(60), riposte.ClientConfig{Key: banned})
	p.RunUntil(5*time.Second, func() bool { return p.Client(eve).Err() != nil })
	if err := p.Client(eve).Err(); !strings.Contains(err.Error(), "banned") {
		t.Errorf("the banned player got %v", err)
	}
	must(0, p.Authority().SetBanned(keys[:1]))
	ann := p.Dial(ledgerGame(60), riposte.ClientConfig{Key: pardoned})
	p.RunUntil(5*time.Second, func() bool { return p.Frame(ann) != nil })
}
