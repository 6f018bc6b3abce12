package enet

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/riposte-net/riposte/transport"
)

// samples has a command of every verb.
func samples() []command {
	data := []byte("data")
	return []command{
		{verb: verbAck, channel: control, number: 2},
		{verb: verbConnect, flags: wantsAck, terms: terms{channels: 2}},
		{verb: verbVerify, flags: wantsAck, terms: terms{channels: 2}},
		{verb: verbPing, flags: wantsAck},
		{verb: verbUnreliable, number: 3, order: 1, data: data},
		{verb: verbReliable, flags: wantsAck, number: 3, data: data},
		piece(verbFragment, 2, 1, 2, 4, 8, 4), piece(verbFragment, 1, 0, 2, 0, 8, 4),
		piece(verbUnreliableFragment, 4, 1, 2, 4, 8, 4), piece(verbUnreliableFragment, 4, 0, 2, 0, 8, 4),
		{verb: verbUnsequenced, order: 1, data: data},
		{verb: verbBandwidth, terms: terms{incoming: 1}},
		{verb: verbThrottle},
		{verb: verbDisconnect, flags: wantsAck},
	}
}

func FuzzParser(f *testing.F) {
	for _, c := range samples() {
		f.Add(encode(header{id: noID}, c))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		must(NewHost(Config{}, nil)).Receive(transport.Packet{Addr: address(1), Data: data})
		head, body, ok := parseHeader(data)
		commands, whole := parseCommands(nil, body)
		if !ok || !whole {
			return
		}
		written := encode(head, commands...)[headerSize:]
		if again, _ := parseCommands(nil, written); len(written) != len(body) || !reflect.DeepEqual(again, commands) {
			t.Errorf("%+v came back as %+v", commands, again)
		}
	})
}

// FuzzConnection cuts its input into datagrams, and gives each the header that gets it into a live connection.
func FuzzConnection(f *testing.F) {
	cut := []byte{0xFE, 0xED}
	var all []byte
	for _, c := range samples() {
		f.Add(c.append(nil))
		all = append(c.append(all), cut...)
	}
	f.Add(all)
	f.Fuzz(func(t *testing.T, data []byte) {
		config := Config{Channels: 4, MaxMessage: 500, Buffer: 4096}
		p := connect(t, "", 1, config)
		peer, head := p.server.peer, p.client.peer.remote
		for body := range bytes.SplitSeq(data, cut) {
			_ = peer.Send(0, Reliable, body) // It may be too large, or too late.
			p.server.Receive(transport.Packet{Addr: address(1), At: p.now, Data: append(head.append(nil), body...)})
			p.step()
			held := stored(&peer.in)
			if held != peer.in.held || max(held, peer.in.assembly, peer.out.stored) > config.Buffer+overhead {
				t.Fatalf("it holds %d bytes and counts %d; %d assembled, %d to send",
					held, peer.in.held, peer.in.assembly, peer.out.stored)
			}
		}
		p.server.Close()
		if len(p.server.ends) != 1 || len(p.server.byID) != 0 {
			t.Errorf("ends %v, and %d peers remain", p.server.ends, len(p.server.byID))
		}
		for _, e := range p.server.got {
			if len(e.Data) > config.MaxMessage || int(e.Channel) >= config.Channels {
				t.Errorf("%d bytes on channel %d", len(e.Data), e.Channel)
			}
		}
	})
}

func stored(in *inbox) (bytes int) {
	for _, c := range in.early {
		bytes += overhead + len(c.data)
	}
	for _, c := range in.waiting {
		bytes += overhead + len(c.data)
	}
	for _, z := range in.partials {
		bytes += overhead + len(z.whole.data)
	}
	return bytes
}
