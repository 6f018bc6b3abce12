package connect

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func wantClosed(t *testing.T, c *Conn, reason string) {
	t.Helper()
	_, err := c.Receive(t.Context())
	if closed, ok := errors.AsType[*transport.Closed](err); !ok || !closed.ByPeer || closed.Reason != reason {
		t.Errorf("got %v, want the peer's reason %q", err, reason)
	}
}

func TestCloseDeliversATransferThatOutlastsTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "rtt=1500ms,loss=3%")
		const size = 3 << 20
		must(t, server.Send(t.Context(), reliable, make([]byte, size)))
		start := time.Now()
		must(t, server.Shutdown(t.Context(), "that is all"))
		if took := time.Since(start); took < defaultTimeout {
			t.Errorf("the transfer took only %v, which proves nothing", took)
		}
		if m, err := client.Receive(t.Context()); err != nil || len(m.Data) != size {
			t.Fatalf("received %d bytes: %v", len(m.Data), err)
		}
		wantClosed(t, client, "that is all")
		if sent, got := server.Progress(reliable), client.Progress(reliable); sent.Acknowledged != size ||
			got.Received != size {
			t.Errorf("the sender's progress is %+v and the receiver's %+v", sent, got)
		}
	})
}

func TestCloseReportsWhatAStalledPeerNeverTook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, _ := pair(t, "rtt=10ms")
		fill(t, client)
		wantError(t, client.Close(), transport.ErrTimeout)
	})
}

func TestTwoEndsThatHoldEachOtherBackCanBothClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "rtt=10ms")
		fill(t, client)
		fill(t, server)
		closed := make(chan error)
		go func() { closed <- server.Close() }()
		if err := errors.Join(client.Close(), <-closed); errors.Is(err, transport.ErrTimeout) {
			t.Error(err)
		}
	})
}

func TestShutdownEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, client, _ := pair(t, "")
		n.set(func() { n.unreachable = true })
		must(t, client.Send(t.Context(), reliable, []byte("lost")))
		start := time.Now()
		wantError(t, client.Shutdown(within(t, time.Second), ""), context.DeadlineExceeded)
		if took := time.Since(start); took != time.Second {
			t.Errorf("Shutdown took %v", took)
		}
	})
}

func TestCloseEndsBlockedCallsAndMayBeRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "rtt=10ms")
		go func() {
			_, err := client.Receive(t.Context())
			wantError(t, err, transport.ErrClosed)
			wantError(t, client.Close(), nil)
		}()
		synctest.Wait()
		must(t, client.Send(t.Context(), transport.Unreliable(0), []byte("last")))
		must(t, client.Close())
		wantError(t, client.Send(t.Context(), reliable, nil), transport.ErrClosed)
		expect(t, server, "last")
		wantClosed(t, server, "")
		must(t, server.Close())
	})
}

func TestClosingAListenerDeliversToEveryClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, l := newNetwork(t, "rtt=100ms,loss=10%", ListenConfig{})
		var clients []*Conn
		for range 5 {
			client, err := n.dial(Dialer{})
			must(t, err)
			clients = append(clients, client)
		}
		for range clients {
			server, err := l.Accept(t.Context())
			must(t, err)
			must(t, server.Send(t.Context(), reliable, []byte("goodbye")))
		}
		go func() {
			_, err := l.Accept(t.Context())
			wantError(t, err, transport.ErrClosed)
		}()
		must(t, l.Shutdown(t.Context(), "restarting"))
		for _, client := range clients {
			expect(t, client, "goodbye")
			wantClosed(t, client, "restarting")
		}
	})
}
