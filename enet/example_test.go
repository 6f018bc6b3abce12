//go:build !js

package enet_test

import (
	"cmp"
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte/enet"
)

func Example() {
	server, err := enet.Listen("127.0.0.1:0", enet.Config{}, func(e enet.Event) {
		if e.Kind == enet.Received {
			_ = e.Peer.Send(e.Channel, e.Delivery, e.Data)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	echo := ""
	client, _, err := enet.Dial(server.LocalAddr().String(), enet.Config{}, func(e enet.Event) {
		if e.Kind == enet.Connected {
			_ = e.Peer.Send(0, enet.Reliable, []byte("hello"))
		}
		echo += string(e.Data)
	})
	for err == nil && echo == "" {
		err = cmp.Or(client.Service(time.Millisecond), server.Service(time.Millisecond))
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(echo, client.Close(), server.Close())
	// Output: hello <nil> <nil>
}
