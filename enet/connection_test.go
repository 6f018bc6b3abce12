package enet

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func TestHandshakeSurvivesTheLossOfEachOfItsPackets(t *testing.T) {
	for lost := range 3 {
		p := newPair(t, "", 1, Config{Channels: 3})
		must(p.client.Connect(address(0), 42))
		switch lost {
		case 0:
			p.path.Up.DropNext(1)
		case 1:
			p.path.Down.DropNext(1)
		case 2:
			p.step()
			p.path.Up.DropNext(1)
		}
		p.run(2 * time.Second)
		if len(p.server.joins) != 1 || len(p.client.joins) != 1 {
			t.Fatalf("without packet %d: the server saw %v, and the client %v", lost, p.server.joins, p.client.joins)
		}
		if code, channels := p.server.joins[0].Code, p.client.peer.Channels(); code != 42 || channels != 3 {
			t.Errorf("code %d and %d channels", code, channels)
		}
	}
}

func TestPingsKeepAQuietConnectionAndSilenceEndsIt(t *testing.T) {
	p := connect(t, "rtt=100ms,loss=5%", 1, Config{})
	p.run(5 * time.Minute)
	if rtt := p.server.peer.RTT(); len(p.server.ends) > 0 || rtt < 100*time.Millisecond || rtt > 125*time.Millisecond {
		t.Fatalf("ends %v, round trip %v", p.server.ends, rtt)
	}
	p.path.Up.DropNext(1 << 30)
	p.run(9 * time.Second)
	if len(p.server.ends) > 0 {
		t.Fatal("it timed out early")
	}
	p.run(3 * time.Second)
	if len(p.server.ends) != 1 || !errors.Is(p.server.ends[0].Err, ErrTimeout) || len(p.client.ends) != 1 {
		t.Errorf("the server saw %v, and the client %v", p.server.ends, p.client.ends)
	}
}

func TestConnectingToNobodyTimesOut(t *testing.T) {
	p := newPair(t, "", 1, Config{})
	p.path.Up.DropNext(1 << 30)
	must(p.client.Connect(address(0), 0))
	p.run(11 * time.Second)
	if len(p.client.ends) != 1 || !errors.Is(p.client.ends[0].Err, ErrTimeout) {
		t.Errorf("got %v", p.client.ends)
	}
}

func TestDisconnectDeliversWhatIsQueuedFirst(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := connect(t, rough, seed, Config{})
			send(t, p.server.peer, 0, Reliable, message(1, 20_000))
			p.server.peer.Disconnect(9)
			if err := p.server.peer.Send(0, Reliable, nil); !errors.Is(err, ErrNotConnected) {
				t.Errorf("a later Send returned %v", err)
			}
			p.run(30 * time.Second)
			client, server := &p.client, &p.server
			if len(client.got) != 1 || len(client.ends) != 1 || client.ends[0].Code != 9 || client.ends[0].Err != nil {
				t.Errorf("the client got %d messages, and then %v", len(client.got), client.ends)
			}
			if len(server.ends) != 1 || server.ends[0].Err != nil || len(server.byID)+len(client.byID) != 0 {
				t.Errorf("the server saw %v, and %d peers remain", server.ends, len(server.byID)+len(client.byID))
			}
		})
	}
}

func TestBothEndsDisconnectAtOnce(t *testing.T) {
	p := connect(t, "rtt=100ms", 1, Config{})
	p.run(200 * time.Millisecond)
	p.client.peer.Disconnect(1)
	p.server.peer.Disconnect(2)
	p.run(time.Second)
	if len(p.client.ends) != 1 || len(p.server.ends) != 1 {
		t.Errorf("the server saw %v, and the client %v", p.server.ends, p.client.ends)
	}
}

func TestCloseTellsThePeers(t *testing.T) {
	p := connect(t, "", 1, Config{})
	p.server.Close()
	p.step()
	if len(p.client.ends) != 1 || p.client.ends[0].Err != nil || len(p.server.ends) != 1 {
		t.Errorf("the server saw %v, and the client %v", p.server.ends, p.client.ends)
	}
}

func TestAFullHostRefusesAtOnce(t *testing.T) {
	for _, config := range []Config{{MaxPeers: 2}, {MaxPerAddress: 2}} {
		p := newPair(t, "", 1, config)
		for range 3 {
			must(p.client.Connect(address(0), 0))
		}
		p.run(5 * step)
		must(p.client.Connect(address(0), 0))
		p.run(5 * step)
		if len(p.server.joins) != 2 || len(p.client.ends) != 2 {
			t.Fatalf("%+v: %d joined, and %d were refused", config, len(p.server.joins), len(p.client.ends))
		}
		for _, e := range p.client.ends {
			if !errors.Is(e.Err, ErrFull) {
				t.Errorf("%+v: refused with %v", config, e.Err)
			}
		}
	}
}

func TestUnfinishedHandshakesTakeNoSeatAndAmplifyNothing(t *testing.T) {
	p := newPair(t, "", 1, Config{MaxPeers: 1})
	in, out := 0, 0
	count := func(packet transport.Packet) { out += len(packet.Data) }
	for i := range 3 * maxPending {
		data := encode(header{id: noID}, command{verb: verbConnect, terms: terms{channels: 1, nonce: uint32(i)}})
		in += len(data)
		p.server.Receive(transport.Packet{Addr: address(2 + i%200), Data: data, At: p.now})
		if i%100 == 0 {
			p.server.Flush(p.now, count)
		}
	}
	for range 50 {
		p.now = p.now.Add(100 * time.Millisecond)
		p.server.Flush(p.now, count)
	}
	if out == 0 || out > in || len(p.server.byID) != maxPending {
		t.Errorf("%d bytes drew %d, and left %d peers", in, out, len(p.server.byID))
	}
	must(p.client.Connect(address(0), 0))
	p.run(11 * time.Second)
	if len(p.server.joins) != 1 || len(p.server.byID) != 1 {
		t.Errorf("%d joined, and %d peers remain", len(p.server.joins), len(p.server.byID))
	}
}

func TestAHandshakeNeedsTheCookie(t *testing.T) {
	p := newPair(t, "", 1, Config{})
	must(p.client.Connect(address(0), 0))
	p.step()
	answer := command{verb: verbAck, channel: control, number: handshakeNumber, time: p.server.pending[0].cookie + 1}
	p.inject(answer)
	if p.server.peer != nil {
		t.Fatal("a wrong cookie was accepted")
	}
	answer.time--
	p.inject(answer)
	if p.server.peer == nil {
		t.Fatal("the right cookie was not")
	}
}

func TestPortsTalkOnLoopback(t *testing.T) {
	server := must(Listen("127.0.0.1:0", Config{}, func(e Event) {
		if e.Kind == Received {
			send(t, e.Peer, e.Channel, e.Delivery, e.Data)
			e.Peer.Disconnect(5)
		}
	}))
	defer server.Close()
	var r record
	client, _, err := Dial(server.LocalAddr().String(), Config{}, r.handle)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	serve(t, func() bool { return r.peer != nil }, client, server)
	send(t, r.peer, 3, Reliable, message(1, 10_000))
	serve(t, func() bool { return len(r.ends) > 0 }, client, server)
	if got := r.numbers(t, 3, Reliable); len(got) != 1 || r.ends[0].Code != 5 {
		t.Errorf("got %v, and then %v", got, r.ends)
	}
}

func serve(t *testing.T, done func() bool, ports ...*Port) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); {
		if time.Now().After(deadline) {
			t.Fatal("still waiting after a minute")
		}
		for _, port := range ports {
			if err := port.Service(time.Millisecond); err != nil {
				t.Fatal(err)
			}
		}
	}
}
