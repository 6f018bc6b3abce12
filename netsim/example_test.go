package netsim_test

import (
	"fmt"
	"log"
	"time"

	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

func Example() {
	conditions, err := netsim.Parse("rtt=150ms")
	if err != nil {
		log.Fatal(err)
	}
	path, sent := netsim.NewPath(conditions, 1), time.Now()
	path.Up.Send(transport.Packet{Data: []byte("hello"), At: sent})
	path.Up.Receive(sent.Add(time.Second), func(p transport.Packet) {
		fmt.Printf("%s, after %v", p.Data, p.At.Sub(sent))
	})
	// Output: hello, after 75ms
}
