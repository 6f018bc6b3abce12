package connect

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func within(t *testing.T, d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	t.Cleanup(cancel)
	return ctx
}

// fill sends blocks to a peer that is not reading until Send blocks, and returns how many were queued.
func fill(t *testing.T, c *Conn) (blocks int) {
	t.Helper()
	for block := make([]byte, 256<<10); blocks < 120; blocks++ {
		block[0] = byte(blocks)
		if err := c.Send(within(t, 3*time.Second), reliable, block); err != nil {
			wantError(t, err, context.DeadlineExceeded)
			return blocks
		}
	}
	t.Fatal("Send never blocked")
	return 0
}

func TestAMessageTakesOnlyThePathsDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "rtt=6ms")
		time.Sleep(1234 * time.Millisecond)
		start := time.Now()
		pass(t, client, server, "ping")
		pass(t, server, client, "pong")
		if took := time.Since(start); took != 6*time.Millisecond {
			t.Errorf("the round trip took %v", took)
		}
	})
}

func TestAnIdleConnectionLivesAndSeldomWakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, client, server := pair(t, "rtt=50ms")
		time.Sleep(time.Minute)
		n.set(func() {
			if perSecond := n.turns / 2 / 60; perSecond > 60 {
				t.Errorf("each end woke %d times a second", perSecond)
			}
		})
		pass(t, client, server, "still here")
	})
}

func TestConcurrentSendersKeepTheirOrderOnABadPath(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "rtt=100ms,jitter=20ms,loss=10%,dup=2%")
		const senders, each = 8, 200
		for s := range senders {
			go func() {
				for i := range each {
					wantError(t, client.Send(t.Context(), transport.Reliable(s), fmt.Append(nil, i)), nil)
					time.Sleep(time.Millisecond)
				}
			}()
		}
		kept := map[transport.Channel][][]byte{}
		for range senders * each {
			m, err := server.Receive(t.Context())
			must(t, err)
			kept[m.Channel] = append(kept[m.Channel], m.Data)
		}
		for ch, messages := range kept {
			for i, data := range messages {
				if string(data) != fmt.Sprint(i) {
					t.Fatalf("message %d on %v is %q", i, ch, data)
				}
			}
		}
	})
}

func TestReceiversThatKeepGivingUpLoseNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "")
		const receivers, count = 4, 500
		got := make(chan string, receivers*count)
		var all sync.WaitGroup
		for range receivers {
			all.Go(func() {
				for {
					if m, err := server.Receive(within(t, time.Millisecond)); err == nil {
						got <- string(m.Data)
					} else if !errors.Is(err, context.DeadlineExceeded) {
						return
					}
				}
			})
		}
		for range count {
			must(t, client.Send(t.Context(), reliable, []byte("x")))
			time.Sleep(time.Millisecond)
		}
		must(t, client.Close())
		all.Wait()
		if len(got) != count {
			t.Errorf("received %d of %d messages", len(got), count)
		}
	})
}

func TestASlowReaderBlocksSendAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "rtt=10ms")
		blocks := fill(t, client)
		if blocks > 32 {
			t.Errorf("%d KiB were taken before Send blocked", blocks*256)
		}
		go func() { wantError(t, client.Send(t.Context(), reliable, make([]byte, 1<<20)), nil) }()
		for i := range blocks {
			if m, err := server.Receive(t.Context()); err != nil || m.Data[0] != byte(i) {
				t.Fatalf("block %d is out of place: %v", i, err)
			}
		}
		if m, err := server.Receive(t.Context()); err != nil || len(m.Data) != 1<<20 {
			t.Fatalf("the last message has %d bytes: %v", len(m.Data), err)
		}
	})
}

func TestAMessageOverTheLimitFailsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "")
		wantError(t, client.Send(t.Context(), reliable, make([]byte, defaultMaxMessage+1)), transport.ErrTooLarge)
		pass(t, client, server, "small")
	})
}

func TestEveryModeOfChannelCarriesMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "rtt=20ms")
		for _, mode := range []func(int) transport.Channel{
			transport.Unreliable, transport.Sequenced, transport.Unordered, transport.Reliable,
		} {
			must(t, client.Send(t.Context(), mode(3), []byte("x")))
			if m, err := server.Receive(t.Context()); err != nil || m.Channel != mode(3) {
				t.Errorf("a message on %v came on %v: %v", mode(3), m.Channel, err)
			}
		}
	})
}

func TestHigherPriorityFinishesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, client, server := pair(t, "rtt=20ms")
		urgent := transport.Reliable(1)
		client.SetPriority(urgent, 1)
		must(t, client.Send(t.Context(), reliable, make([]byte, 200<<10)))
		must(t, client.Send(t.Context(), urgent, make([]byte, 400<<10)))
		if m, err := server.Receive(t.Context()); err != nil || m.Channel != urgent {
			t.Errorf("the first message came on %v: %v", m.Channel, err)
		}
	})
}

func TestReceiptsTellDeliveryFromLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, client, _ := pair(t, "rtt=20ms")
		for tag, delivered := range []bool{true, false} {
			n.set(func() { n.unreachable = !delivered })
			must(t, client.Track(t.Context(), transport.Unreliable(0), []byte("x"), uint64(tag)))
			synctest.Wait()
			n.set(func() { n.unreachable = false })
			want := transport.Receipt{Tag: uint64(tag), Delivered: delivered}
			if got, err := client.Receipt(within(t, 5*time.Second)); err != nil || got != want {
				t.Errorf("got %+v, %v; want %+v", got, err, want)
			}
		}
	})
}

func TestConnectionSurvivesTwoSecondsOfFailedSends(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, client, server := pair(t, "rtt=50ms")
		n.set(func() { n.unreachable = true })
		must(t, client.Send(t.Context(), reliable, []byte("during")))
		_, err := server.Receive(within(t, 2*time.Second))
		wantError(t, err, context.DeadlineExceeded)
		n.set(func() { n.unreachable = false })
		expect(t, server, "during")
		pass(t, server, client, "after")
	})
}

func TestASilentPeerEndsBlockedCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, client, server := pair(t, "")
		n.set(func() { n.unreachable = true })
		for _, c := range []*Conn{client, server} {
			_, err := c.Receive(t.Context())
			wantError(t, err, transport.ErrTimeout)
			wantError(t, c.Send(t.Context(), reliable, nil), transport.ErrTimeout)
		}
	})
}

func TestABrokenSocketEndsBlockedCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n, client, _ := pair(t, "")
		broken := errors.New("bad descriptor")
		n.set(func() { n.broken = broken })
		_, err := client.Receive(t.Context())
		wantError(t, err, broken)
		wantError(t, client.Send(t.Context(), reliable, nil), transport.ErrClosed)
	})
}
