// Chat is a terminal chat room on package connect.
//
//	go run ./examples/chat -serve
//	go run ./examples/chat -name ada
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
)

const protocol = "chat 1"

func main() {
	serving := flag.Bool("serve", false, "run the room instead of joining it")
	address := flag.String("addr", "127.0.0.1:7777", "the room's `host:port`")
	name := flag.String("name", "guest", "what the others call you")
	flag.Parse()
	if err := run(*serving, *address, *name); err != nil {
		fmt.Fprintln(os.Stderr, "chat:", err)
		os.Exit(1)
	}
}

func run(serving bool, address, name string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if !serving {
		return join(ctx, address, name, os.Stdin, os.Stdout)
	}
	l, err := listen(address)
	if err != nil {
		return err
	}
	fmt.Println("the room is open on", l.LocalAddr())
	return serve(ctx, l)
}
