//go:build !linux || portable

package socket

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/riposte-net/riposte/transport"
)

type datagram struct {
	data []byte
	from netip.AddrPort
	err  error // what the read fails with instead
}

// fakeUDP is one end of a wire, for tests in virtual time.
type fakeUDP struct {
	in, out  chan datagram
	closed   chan struct{}
	source   netip.AddrPort
	writeErr error
}

func (c *fakeUDP) ReadMsgUDPAddrPort(b, _ []byte) (n, oobn, flags int, from netip.AddrPort, err error) {
	select {
	case d := <-c.in:
		return copy(b, d.data), 0, 0, d.from, d.err
	case <-c.closed:
		return 0, 0, 0, from, net.ErrClosed
	}
}

func (c *fakeUDP) WriteMsgUDPAddrPort(b, _ []byte, _ netip.AddrPort) (n, oobn int, err error) {
	if c.writeErr != nil {
		return 0, 0, c.writeErr
	}
	c.out <- datagram{data: bytes.Clone(b), from: c.source}
	return len(b), 0, nil
}

func (c *fakeUDP) Close() error {
	close(c.closed)
	return nil
}

// converse has a server echo a reliable message on each of 400 ticks of 10 ms, while trouble has its way with the
// two sockets. Every message must come back, and the server must see one peer at one address.
func converse(t *testing.T, trouble func(tick int, client, server *fakeUDP)) {
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	up, down := make(chan datagram), make(chan datagram)
	home := netip.MustParseAddrPort("127.0.0.1:1")
	near := &fakeUDP{in: down, out: up, closed: make(chan struct{}), source: home}
	far := &fakeUDP{in: up, out: down, closed: make(chan struct{}), source: netip.MustParseAddrPort("127.0.0.1:2")}
	ours, theirs := socketOn(near), socketOn(far)
	defer ours.Close()
	defer theirs.Close()
	server, err := transport.NewServer(transport.ServerConfig{})
	check(err)
	client, err := transport.NewClient(transport.ClientConfig{Server: transport.Addr{Remote: far.source}})
	check(err)
	for tick, sent, echoed := 0, 0, 0; echoed < 400; tick++ {
		trouble(tick, near, far)
		time.Sleep(10 * time.Millisecond)
		check(ours.Receive(client.Receive), client.Err(), theirs.Receive(func(p transport.Packet) {
			server.Receive(p)
			if p.Addr.Remote != home {
				t.Fatalf("the client appears as %v", p.Addr.Remote)
			}
		}))
		for conn := range server.Conns() {
			for m, ok := conn.Receive(); ok; m, ok = conn.Receive() {
				check(conn.Send(m.Channel, m.Data))
			}
		}
		if conn := client.Conn(); conn != nil {
			check(conn.Send(transport.Reliable(0), fmt.Append(nil, sent)))
			sent++
			for m, ok := conn.Receive(); ok; m, ok = conn.Receive() {
				if string(m.Data) != fmt.Sprint(echoed) {
					t.Fatalf("echo %d is %q", echoed, m.Data)
				}
				echoed++
			}
		}
		client.Flush(time.Now(), ours.Send)
		server.Flush(time.Now(), theirs.Send)
		check(ours.Flush(), theirs.Flush())
		if tick > 1000 {
			t.Fatalf("only %d messages came back", echoed)
		}
	}
}

func TestWindowsResetErrorsDropNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		converse(t, func(_ int, client, server *fakeUDP) {
			for _, errno := range []syscall.Errno{10054, 10052} {
				failure := datagram{err: &net.OpError{Op: "read", Err: os.NewSyscallError("wsarecvmsg", errno)}}
				client.in <- failure
				server.in <- failure
			}
		})
	})
}

func TestPeerSeenAsIPv4AndAsMappedIPv6IsOnePeer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		converse(t, func(tick int, client, _ *fakeUDP) {
			client.source = netip.MustParseAddrPort([]string{"127.0.0.1:1", "[::ffff:127.0.0.1]:1"}[tick%2])
		})
	})
}

func TestConnectionSurvivesTwoSecondsOfNetworkUnreachable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		converse(t, func(tick int, client, server *fakeUDP) {
			var err error
			if tick >= 100 && tick < 300 {
				err = &net.OpError{Op: "write", Err: os.NewSyscallError("sendmsg", syscall.ENETUNREACH)}
			}
			client.writeErr, server.writeErr = err, err
		})
	})
}

func socketOn(conn udpConn) *Socket {
	s := &Socket{port: startPort(conn)}
	s.sender = s.port.NewSender()
	return s
}
