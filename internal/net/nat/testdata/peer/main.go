// Peer is one end of a link that is made through a lobby, natively or in a page. It prints what it sees as JSON lines.
//
//	peer [-relay] LOBBY         hosts, and echoes
//	peer [-relay] LOBBY MATCH   joins
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/internal/net/nat"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

var (
	ctx     = context.Background()
	message = bytes.Repeat([]byte("x"), transport.MaxUnreliable)
)

func must[T any](value T, err error) T {
	if err != nil {
		say("error", err.Error())
		log.Fatal(err)
	}
	return value
}

func say(key, value string) { _ = json.NewEncoder(os.Stdout).Encode(map[string]string{key: value}) }

func main() {
	relayOnly := flag.Bool("relay", false, "use only the relay")
	flag.Parse()
	key := must(transport.NewKey(nil))
	c := must(lobby.Dial(ctx, lobby.Config{URL: flag.Arg(0), Key: key}))
	config := nat.Config{
		RelayOnly: *relayOnly,
		Servers:   wire.MemberOf(c).ICE,
		Signal: func(to string, message []byte) {
			_ = wire.MemberOf(c).Signal(ctx, cmp.Or(to, c.State().Match.Host), string(message))
		},
	}
	if flag.NArg() == 1 {
		host(c, config, key)
	} else {
		join(c, config, key)
	}
}

func host(c *lobby.Client, config nat.Config, key transport.Key) {
	link := nat.Listen(config)
	go func() {
		for s := range wire.MemberOf(c).Signals() {
			link.Hear(s.From, []byte(s.Data))
		}
	}()
	server := must(transport.NewServer(transport.ServerConfig{Config: transport.Config{Key: key}}))
	say("match", must(c.Host(ctx, lobby.Listing{Game: "echo", Version: "1", Name: "Echo", Seats: 16})).ID)
	for now := range time.Tick(5 * time.Millisecond) {
		must(0, link.Receive(server.Receive))
		for conn := range server.Conns() {
			for m, ok := conn.Receive(); ok; m, ok = conn.Receive() {
				_ = conn.Send(m.Channel, m.Data)
			}
		}
		server.Flush(now, link.Send)
	}
}

// join says how long the encrypted connection took from the first signal, and the path once an echo has come on it.
func join(c *lobby.Client, config nat.Config, key transport.Key) {
	match := must(c.Join(ctx, lobby.Request{Match: flag.Arg(1)}))
	began, link := time.Now(), nat.Dial(config)
	go func() {
		for s := range wire.MemberOf(c).Signals() {
			link.Hear([]byte(s.Data))
		}
	}()
	client := must(transport.NewClient(transport.ClientConfig{
		Config: transport.Config{Key: key}, Server: nat.HostAddr, ServerKey: match.HostKey,
	}))
	step := func() {
		time.Sleep(5 * time.Millisecond)
		must(0, link.Receive(client.Receive))
		must(0, client.Err())
		client.Flush(time.Now(), link.Send)
	}
	for client.Conn() == nil {
		step()
	}
	say("took", time.Since(began).Round(time.Millisecond).String())
	// A browser may begin on the relay, and move.
	for link.Path() == nat.Unsettled || time.Since(began) < 2*time.Second {
		step()
	}
	must(0, client.Conn().Send(transport.Reliable(0), message))
	for {
		if m, ok := client.Conn().Receive(); ok && bytes.Equal(m.Data, message) {
			say("path", link.Path().String())
			return
		}
		step()
	}
}
