package transport_test

import (
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// Here the two ends hand each other their packets. Over a network, a Link carries them.
func Example() {
	server, err := transport.NewServer(transport.ServerConfig{Admit: func(r *transport.Request) error {
		return r.Conn.Send(transport.Reliable(0), append([]byte("welcome, "), r.Hello...))
	}})
	if err != nil {
		log.Fatal(err)
	}
	client, err := transport.NewClient(transport.ClientConfig{
		Server: transport.Addr{Via: 1}, ServerKey: server.PublicKey(), Hello: []byte("Ann"),
	})
	if err != nil {
		log.Fatal(err)
	}
	for now := time.Now(); client.Err() == nil; now = now.Add(10 * time.Millisecond) {
		client.Flush(now, server.Receive)
		server.Flush(now, client.Receive)
		if conn := client.Conn(); conn != nil {
			if m, ok := conn.Receive(); ok {
				fmt.Printf("%s", m.Data)
				return
			}
		}
	}
	// Output: welcome, Ann
}
