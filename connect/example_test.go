package connect_test

import (
	"context"
	"fmt"
	"log"

	"github.com/riposte-net/riposte/connect"
	"github.com/riposte-net/riposte/transport"
)

func Example() {
	ctx := context.Background()
	l, err := connect.Listen("127.0.0.1:0")
	check(err)
	defer l.Close()
	go func() {
		conn, err := l.Accept(ctx)
		check(err)
		check(conn.Send(ctx, transport.Reliable(0), []byte("hello")))
		check(conn.Shutdown(ctx, "that is all"))
	}()

	conn, err := connect.Dial(ctx, l.LocalAddr().String())
	check(err)
	defer conn.Close()
	m, err := conn.Receive(ctx)
	check(err)
	fmt.Printf("%s\n", m.Data)
	_, err = conn.Receive(ctx)
	fmt.Println(err)
	// Output:
	// hello
	// closed by the peer: that is all
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
