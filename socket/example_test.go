//go:build !js

package socket_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte/socket"
	"github.com/riposte-net/riposte/transport"
)

func Example() {
	server, err := socket.Listen("127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	client, to, err := socket.Dial(server.LocalAddr().String())
	if err != nil {
		log.Fatal(err)
	}
	client.Send(transport.Packet{Addr: to, Data: []byte("hello")})
	err = errors.Join(client.Flush(), server.Wait(time.Now().Add(time.Minute)))
	err = errors.Join(err, server.Receive(func(p transport.Packet) { fmt.Printf("%s\n", p.Data) }))
	fmt.Println(errors.Join(err, client.Close(), server.Close()))
	// Output:
	// hello
	// <nil>
}
