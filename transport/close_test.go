package transport_test

import (
	"errors"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func closedByPeer(t *testing.T, err error, reason string) {
	t.Helper()
	closed, ok := errors.AsType[*transport.Closed](err)
	if !ok || !errors.Is(err, transport.ErrClosed) || *closed != (transport.Closed{Reason: reason, ByPeer: true}) {
		t.Fatalf("got %v, want a close by the peer for %q", err, reason)
	}
}

func TestCloseDeliversQueuedMessagesFirst(t *testing.T) {
	for seed := range uint64(20) {
		n, p := connected(t, seed, "rtt=100ms,jitter=20ms,loss=10%")
		scores := n.noise(40_000)
		n.send(p.remote, transport.Reliable(0), scores)
		p.remote.Close("the round is over")
		if err := p.remote.Send(transport.Reliable(0), nil); !errors.Is(err, transport.ErrClosed) {
			t.Fatalf("sending after Close gave %v", err)
		}
		n.await("the close", 3*time.Second, func() bool { return p.Err() != nil })
		closedByPeer(t, p.Err(), "the round is over")
		n.expect(p.Conn(), scores, 0)
		n.await("both ends", 4*time.Second, func() bool { return p.Done() && p.remote.Done() })
	}
}

func TestOneFlushIsEnoughToTellThePeerWhy(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms,jitter=20ms")
	n.send(p.remote, transport.Reliable(0), []byte("last words"))
	n.server.Close("shutting down")
	n.flushServer()
	n.tap = func(*transport.Packet, bool) bool { return false }
	n.run(100 * time.Millisecond)
	closedByPeer(t, p.Err(), "shutting down")
	n.expect(p.Conn(), []byte("last words"), 0)
}

func TestCloseIsBoundedWhenDataCannotBeDelivered(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	n.tap = bottleneck(1e6, time.Second)
	n.send(p.remote, transport.Reliable(0), make([]byte, 16<<20))
	p.remote.Close("kicked")
	n.await("both ends", 3500*time.Millisecond, func() bool { return p.Done() && p.remote.Done() })
	if err := p.Err(); err.Error() != "closed by the peer before all its messages came: kicked" {
		t.Fatalf("got %v", err)
	}
}

func TestBothEndsMayCloseAtOnce(t *testing.T) {
	n, p := connected(t, 1, "rtt=100ms")
	p.Close("leaving")
	n.server.Close("shutting down")
	n.await("both ends", 200*time.Millisecond, func() bool { return p.Done() && n.server.Done() })
	if err := n.try("", transport.ClientConfig{}).Err(); err == nil || err.Error() != "refused: shutting down" {
		t.Fatalf("a latecomer got %v", err)
	}
}

func TestLeavingFreesTheSeat(t *testing.T) {
	n := newNetwork(t, 1, transport.ServerConfig{MaxConns: 1})
	for range 3 {
		p := n.join("rtt=50ms", transport.ClientConfig{})
		p.Close("bye")
		n.run(100 * time.Millisecond)
		closedByPeer(t, p.remote.Err(), "bye")
	}
}

func TestClientThatGivesUpAsItIsAcceptedLeavesNoGhost(t *testing.T) {
	n := newNetwork(t, 1, transport.ServerConfig{})
	p := n.dial("rtt=100ms", transport.ClientConfig{})
	n.await("acceptance", time.Second, func() bool { return p.remote != nil })
	p.Close("cancelled")
	n.run(200 * time.Millisecond)
	closedByPeer(t, p.remote.Err(), "cancelled")
}

func TestIdleConnectionLivesAndSilentOneTimesOut(t *testing.T) {
	n := newNetwork(t, 1, transport.ServerConfig{Config: transport.Config{Timeout: 2 * time.Second}})
	p := n.join("rtt=100ms,loss=5%", transport.ClientConfig{Config: transport.Config{Timeout: 5 * time.Second}})
	n.run(10 * time.Minute)
	if p.Err() != nil || p.remote.Err() != nil {
		t.Fatalf("while idle: %v, %v", p.Err(), p.remote.Err())
	}
	p.set("loss=100%")
	server := n.await("the server", 3*time.Second, func() bool {
		return errors.Is(p.remote.Err(), transport.ErrTimeout)
	})
	client := n.await("the client", 4*time.Second, func() bool { return errors.Is(p.Err(), transport.ErrTimeout) })
	if server < 1500*time.Millisecond || server+client < 4500*time.Millisecond {
		t.Fatalf("timed out early, after %v and %v", server, server+client)
	}
}
