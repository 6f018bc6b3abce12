package socket

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func listen(t testing.TB, address string) *Socket {
	t.Helper()
	s, err := Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func dial(t testing.TB, host string, server *Socket) (*Socket, transport.Addr) {
	t.Helper()
	s, addr, err := Dial(net.JoinHostPort(host, fmt.Sprint(server.LocalAddr().Port())))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s, addr
}

func send(t testing.TB, s *Socket, to transport.Addr, packets ...string) {
	t.Helper()
	for _, data := range packets {
		s.Send(transport.Packet{Addr: to, Data: []byte(data)})
	}
	if err := s.Flush(); err != nil {
		t.Fatal(err)
	}
}

func await(t testing.TB, s *Socket, n int) (got []transport.Packet) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); len(got) < n; {
		err := errors.Join(s.Wait(deadline), s.Receive(func(p transport.Packet) {
			p.Data = bytes.Clone(p.Data)
			got = append(got, p)
		}))
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("received %d of %d packets: %v", len(got), n, err)
		}
	}
	return got
}

func TestRepliesComeFromTheAddressThatWasDialled(t *testing.T) {
	for _, c := range []struct{ bind, host string }{
		{"127.0.0.1", "127.0.0.1"}, {"::1", "::1"}, {"", "127.0.0.1"}, {"", "::1"}, {"", "127.0.0.2"},
	} {
		t.Run(c.bind+"<-"+c.host, func(t *testing.T) {
			probe, err := net.ListenPacket("udp", net.JoinHostPort(c.host, "0"))
			if err != nil || c.host == "127.0.0.2" && runtime.GOOS == "windows" {
				t.Skipf("this system cannot answer from %s", c.host)
			}
			probe.Close()
			server := listen(t, net.JoinHostPort(c.bind, "0"))
			client, addr := dial(t, c.host, server)
			send(t, client, addr, "ping")
			ping := await(t, server, 1)[0]
			if ping.Addr.Remote != client.LocalAddr() {
				t.Errorf("the client appears as %v, want %v, unmapped", ping.Addr.Remote, client.LocalAddr())
			}
			send(t, server, ping.Addr, "pong")
			if pong := await(t, client, 1)[0]; pong.Addr != addr || string(pong.Data) != "pong" {
				t.Errorf("got %q from %v, want pong from %v", pong.Data, pong.Addr, addr)
			}
		})
	}
}

func TestManyPacketsArriveInOrderWithTheirTimes(t *testing.T) {
	server := listen(t, "127.0.0.1:0")
	client, addr := dial(t, "127.0.0.1", server)
	var packets []string
	for i := range 150 {
		packets = append(packets, fmt.Sprint("packet ", i))
	}
	before := time.Now()
	send(t, client, addr, packets...)
	for i, p := range await(t, server, len(packets)) {
		if string(p.Data) != packets[i] || p.At.Before(before.Add(-time.Second)) || p.At.After(time.Now()) {
			t.Fatalf("packet %d is %q, stamped %v after it was sent", i, p.Data, p.At.Sub(before))
		}
	}
}

func TestOversizedPacketsAreDropped(t *testing.T) {
	server := listen(t, "127.0.0.1:0")
	conn, err := net.Dial("udp", server.LocalAddr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for _, size := range []int{4000, transport.MaxPacket + 1, transport.MaxPacket} {
		if _, err := conn.Write(make([]byte, size)); err != nil {
			t.Fatal(err)
		}
	}
	if got := await(t, server, 1); len(got) != 1 || len(got[0].Data) != transport.MaxPacket {
		t.Fatalf("got %d packets, the first of %d bytes", len(got), len(got[0].Data))
	}
}

func TestAPacketThatCannotBeSentCostsOnlyItself(t *testing.T) {
	server := listen(t, "127.0.0.1:0")
	client, addr := dial(t, "127.0.0.1", server)
	for _, bad := range []string{"", "127.0.0.1:0", "[::1]:0"} {
		nowhere, _ := netip.ParseAddrPort(bad)
		client.Send(transport.Packet{Addr: addr, Data: []byte("good")})
		client.Send(transport.Packet{Addr: transport.Addr{Remote: nowhere}, Data: []byte("bad")})
	}
	send(t, client, addr, "good")
	await(t, server, 4)
}

func TestWaitEndsAtTheDeadlineOrWhenWoken(t *testing.T) {
	s := listen(t, "127.0.0.1:0")
	go s.Wake()
	if err := s.Wait(time.Time{}); err != nil {
		t.Fatal(err)
	}
	deadline := time.Now().Add(20 * time.Millisecond)
	if err := s.Wait(deadline); err != nil || time.Now().Before(deadline) {
		t.Fatalf("Wait ended %v early: %v", time.Until(deadline), err)
	}
}

func TestDivertSharesThePort(t *testing.T) {
	server := listen(t, "127.0.0.1:0")
	conn := server.Divert()
	client, addr := dial(t, "127.0.0.1", server)
	foreign := []string{"\x00stun", "\x16dtls", "\x40turn"}
	send(t, client, addr, append(foreign, "\xc0ours")...)
	if got := await(t, server, 1); len(got) != 1 || string(got[0].Data) != "\xc0ours" {
		t.Fatalf("the match received %v", got)
	}
	buf := make([]byte, maxDatagram)
	for _, want := range foreign {
		n, from, err := conn.ReadFrom(buf)
		if err != nil || string(buf[:n]) != want {
			t.Fatalf("read %q, %v; want %q", buf[:n], err, want)
		}
		if _, err := conn.WriteTo(buf[:n], from); err != nil {
			t.Fatal(err)
		}
		if echo := await(t, client, 1)[0]; echo.Addr != addr || string(echo.Data) != want {
			t.Fatalf("the echo is %q from %v", echo.Data, echo.Addr)
		}
	}
	go func() { _ = conn.SetReadDeadline(time.Now()) }()
	if _, _, err := conn.ReadFrom(buf); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatalf("a read past its deadline gave %v", err)
	}
	server.Close()
	if _, err := conn.WriteTo(buf[:1], conn.LocalAddr()); !errors.Is(err, net.ErrClosed) {
		t.Fatalf("a write after Close gave %v", err)
	}
	if err := server.Receive(nil); !errors.Is(err, net.ErrClosed) {
		t.Fatalf("Receive after Close gave %v", err)
	}
}

// echoes returns a function that passes a tick's worth of packets to a server and back.
func echoes(t testing.TB, bind string, packets int) func() {
	server := listen(t, bind)
	client, addr := dial(t, "127.0.0.1", server)
	data, back := make([]byte, 200), 0
	echo, count := server.Send, func(transport.Packet) { back++ }
	return func() {
		for range packets {
			client.Send(transport.Packet{Addr: addr, Data: data})
		}
		for back = 0; back < packets; {
			err := errors.Join(client.Flush(), server.Receive(echo), server.Flush(), client.Receive(count))
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func BenchmarkEchoOf64Packets(b *testing.B) {
	for _, bind := range []string{"127.0.0.1:0", ":0"} {
		b.Run(bind, func(b *testing.B) {
			tick := echoes(b, bind, 64)
			b.ReportAllocs()
			for b.Loop() {
				tick()
			}
		})
	}
}
