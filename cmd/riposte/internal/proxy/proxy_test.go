package proxy

import (
	"bytes"
	"context"
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/riposte-net/riposte/netsim"
)

const timeout = 30 * time.Second

// rig is a proxy on loopback. The test plays both the server and the clients.
type rig struct {
	testing.TB
	server   *net.UDPConn
	addr     netip.AddrPort
	warnings chan string
	stop     func() Summary
	buffer   []byte
}

func listen(t testing.TB) *net.UDPConn {
	t.Helper()
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	enlargeBuffers(socket)
	t.Cleanup(func() { socket.Close() })
	return socket
}

func newRig(t testing.TB, conditions string, maxClients int, idle time.Duration) *rig {
	t.Helper()
	c, err := netsim.Parse(conditions)
	if err != nil {
		t.Fatal(err)
	}
	socket := listen(t)
	r := &rig{TB: t, server: listen(t), warnings: make(chan string, 8), buffer: make([]byte, largestDatagram)}
	r.addr = socket.LocalAddr().(*net.UDPAddr).AddrPort()
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan Summary)
	go func() {
		summary, err := Run(ctx, socket, Config{
			Server: r.server.LocalAddr().(*net.UDPAddr), Conditions: c, Seed: 1, MaxClients: maxClients, Idle: idle,
			Warn: func(text string) { r.warnings <- text },
		})
		if err != nil {
			t.Error(err)
		}
		done <- summary
	}()
	r.stop = sync.OnceValue(func() Summary { cancel(); return <-done })
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *rig) send(from *net.UDPConn, to netip.AddrPort, data []byte) {
	r.Helper()
	if _, err := from.WriteToUDPAddrPort(data, to); err != nil {
		r.Fatal(err)
	}
}

// expect returns where the next packet came from.
func (r *rig) expect(at *net.UDPConn, want []byte) netip.AddrPort {
	r.Helper()
	if err := at.SetReadDeadline(time.Now().Add(timeout)); err != nil {
		r.Fatal(err)
	}
	n, from, err := at.ReadFromUDPAddrPort(r.buffer)
	if err != nil || !bytes.Equal(r.buffer[:n], want) {
		r.Fatalf("got %d bytes, %.20q, and %v; want %d, %.20q", n, r.buffer[:n], err, len(want), want)
	}
	return from
}

// echo makes one round trip, and returns the client's address as the server sees it.
func (r *rig) echo(client *net.UDPConn, data []byte) netip.AddrPort {
	r.Helper()
	r.send(client, r.addr, data)
	from := r.expect(r.server, data)
	r.send(r.server, from, data)
	r.expect(client, data)
	return from
}

func TestEverySizeCrossesWholeAndNeverEarly(t *testing.T) {
	r, client := newRig(t, "rtt=20ms", 1, time.Hour), listen(t)
	var want Traffic
	for _, size := range []int{0, 1, 1472, 1537, 9000, 65507} {
		start := time.Now()
		r.echo(client, bytes.Repeat([]byte("riposte"), size)[:size])
		if took := time.Since(start); took < 20*time.Millisecond {
			t.Errorf("%d bytes came back after %v", size, took)
		}
		want.PacketsIn++
		want.BytesIn += int64(size)
	}
	want.PacketsOut, want.BytesOut = want.PacketsIn, want.BytesIn
	if got := r.stop(); got != (Summary{Clients: 1, Up: want, Down: want}) {
		t.Errorf("the summary is %+v, want %+v each way", got, want)
	}
}

func TestEachClientKeepsAnAddressOfItsOwn(t *testing.T) {
	r := newRig(t, "", 50, time.Hour)
	clients := map[netip.AddrPort]*net.UDPConn{}
	for i := range 50 {
		client := listen(t)
		clients[r.echo(client, []byte{byte(i)})] = client
	}
	for addr, client := range clients {
		if again := r.echo(client, []byte("again")); again != addr {
			t.Errorf("%v became %v", addr, again)
		}
	}
	if len(clients) != 50 {
		t.Errorf("the server saw %d addresses", len(clients))
	}
}

func TestConditionsApplyToTheirOwnDirection(t *testing.T) {
	r, client := newRig(t, "down.mtu=100,up.dup=100%", 1, time.Hour), listen(t)
	large := make([]byte, 73)
	r.send(client, r.addr, large)
	r.expect(r.server, large)
	from := r.expect(r.server, large)
	r.send(r.server, from, large)
	r.send(r.server, from, large[:72])
	r.expect(client, large[:72])
	if s := r.stop(); s.Down.Dropped != (Drops{MTU: 1}) || s.Up.PacketsOut != 2 {
		t.Errorf("the summary is %+v", s)
	}
}

func TestAFullProxyRefusesNewClientsAndServesOldOnes(t *testing.T) {
	r, first, second := newRig(t, "", 1, time.Hour), listen(t), listen(t)
	r.echo(first, []byte("first"))
	r.send(second, r.addr, []byte("second"))
	t.Log(<-r.warnings)
	r.echo(first, []byte("first"))
	if s := r.stop(); s.Clients != 1 || s.RefusedPackets != 1 {
		t.Errorf("the summary is %+v", s)
	}
}

func TestAnIdleClientMakesRoomOnceItsPacketsHaveArrived(t *testing.T) {
	r, first, second := newRig(t, "up.rtt=100ms", 1, time.Millisecond), listen(t), listen(t)
	r.send(first, r.addr, []byte("first"))
	r.expect(r.server, []byte("first"))
	var knocker sync.WaitGroup
	defer knocker.Wait()
	defer second.Close()
	knocker.Go(func() {
		for range time.Tick(10 * time.Millisecond) {
			if _, err := second.WriteToUDPAddrPort([]byte("second"), r.addr); err != nil {
				return
			}
		}
	})
	r.expect(r.server, []byte("second"))
}

// BenchmarkLateness reports how long after its due time a packet reaches the server, with both loopback hops.
func BenchmarkLateness(b *testing.B) {
	const delay = 5300 * time.Microsecond
	r, client := newRig(b, "rtt="+(2*delay).String(), 1, time.Hour), listen(b)
	data := make([]byte, 200)
	var late []time.Duration
	for b.Loop() {
		start := time.Now()
		r.send(client, r.addr, data)
		r.expect(r.server, data)
		late = append(late, time.Since(start)-delay)
	}
	slices.Sort(late)
	b.ReportMetric(late[len(late)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(late[len(late)*99/100].Seconds()*1000, "p99-ms")
}
