package enet

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/transport"
)

func TestMistakesAreNamed(t *testing.T) {
	peer := connect(t, "", 1, Config{Channels: 2, MaxMessage: 10}).server.peer
	configure := func(c Config) error { _, err := NewHost(c, nil); return err }
	for want, err := range map[string]error{
		"no channel 2: the connection has 2":    peer.Send(2, Reliable, nil),
		"no such delivery":                      peer.Send(0, 9, nil),
		"11 bytes, and Config.MaxMessage is 10": peer.Send(0, Reliable, make([]byte, 11)),
		"Config.Channels is 256":                configure(Config{Channels: 256}),
		"Config.MaxPeers is -1":                 configure(Config{MaxPeers: -1}),
		"Config.Buffer is 5000":                 configure(Config{Buffer: 5000}),
		"Config.Timeout is 10ns":                configure(Config{Timeout: 10}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func piece(v verb, number uint16, index, count, offset, total uint32, size int) command {
	return command{
		verb: v, number: number, order: 1, index: index, count: count, offset: offset, total: total,
		data: make([]byte, size),
	}
}

func TestAPeerThatBreaksARuleIsDisconnected(t *testing.T) {
	const sure, unsure = verbFragment, verbUnreliableFragment
	var unfinished []command
	for channel := range uint8(8) {
		c := piece(sure, 1, 0, 2, 0, 2000, 1000)
		c.channel = channel
		unfinished = append(unfinished, c)
	}
	for name, test := range map[string]struct {
		want     error
		commands []command
	}{
		"no such channel": {ErrProtocol, []command{{verb: verbReliable, channel: 8, number: 1}}},
		"too large":       {ErrTooLarge, []command{{verb: verbUnsequenced, data: make([]byte, 2001)}}},
		"claims 4 GB":     {ErrTooLarge, []command{piece(unsure, 0, 0, 1<<20, 0, 1<<32-1, 1)}},
		"never finishes":  {ErrTooLarge, unfinished},
		"past the end":    {ErrProtocol, []command{piece(unsure, 0, 0, 2, 1<<32-1, 20, 10)}},
		"past the count":  {ErrProtocol, []command{piece(unsure, 0, 2, 2, 0, 20, 10)}},
		"a gap":           {ErrProtocol, []command{piece(sure, 1, 0, 2, 0, 20, 5), piece(sure, 2, 1, 2, 10, 20, 10)}},
		"short":           {ErrProtocol, []command{piece(sure, 1, 0, 1, 0, 20, 5)}},
		"short, unsure":   {ErrProtocol, []command{piece(unsure, 0, 0, 1, 0, 20, 5)}},
		"grows":           {ErrProtocol, []command{piece(unsure, 0, 0, 2, 0, 4, 2), piece(unsure, 0, 1, 2, 7, 9, 2)}},
		"interrupts":      {ErrProtocol, []command{piece(sure, 1, 0, 2, 0, 20, 10), {verb: verbReliable, number: 2}}},
	} {
		p := connect(t, "", 1, Config{Channels: 8, MaxMessage: 2000, Buffer: 5000})
		for _, c := range test.commands {
			p.inject(c)
		}
		p.step()
		if len(p.server.got) > 0 || len(p.server.ends) != 1 || !errors.Is(p.server.ends[0].Err, test.want) {
			t.Errorf("%s: the server got %d messages, and ended with %v", name, len(p.server.got), p.server.ends)
		}
		if len(p.client.ends) != 1 || p.client.ends[0].Code != CodeViolation {
			t.Errorf("%s: the client saw %v", name, p.client.ends)
		}
	}
}

func TestWhatFindsNoRoomIsSentAgain(t *testing.T) {
	p := connect(t, "rtt=40ms", 1, Config{MaxMessage: 1000, Buffer: 4096})
	p.path.Up.DropNext(2)
	most := 0
	for i := range 50 {
		send(t, p.client.peer, 0, Reliable, message(i, 1000))
	}
	p.until("all 50", func() bool {
		most = max(most, p.server.peer.in.held)
		return len(p.server.got) == 50
	})
	if most < 3000 || most > 4096 {
		t.Errorf("it held up to %d bytes", most)
	}
}

func TestUselessDatagramsAreCountedAndChangeNothing(t *testing.T) {
	p := connect(t, "", 1, Config{PacketRate: 100})
	head, hello := p.client.peer.remote, command{verb: verbReliable, number: 1, data: []byte("hello")}
	good := encode(head, hello)
	head.session++
	for _, packet := range []transport.Packet{
		{Addr: address(1)},
		{Addr: address(1), Data: good[:len(good)-1]},
		{Addr: address(1), Data: append(good[:len(good):len(good)], 15, 0, 0, 0)},
		{Addr: address(1), Data: append([]byte{good[0] | isCompressed>>8}, good[1:]...)},
		{Addr: address(1), Data: encode(head, hello)},
		{Addr: address(2), Data: good},
	} {
		p.server.Receive(packet)
	}
	p.now = p.now.Add(2 * time.Second)
	for range 150 {
		p.inject(command{verb: verbPing})
	}
	want := Ignored{Malformed: 3, Compressed: 1, Stray: 2, Excess: 50}
	if got := p.server.Ignored(); got != want || len(p.server.got)+len(p.server.ends) > 0 {
		t.Errorf("ignored %+v, want %+v; events %v %v", got, want, p.server.got, p.server.ends)
	}
}
