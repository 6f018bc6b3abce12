package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/riposte-net/riposte/connect"
	"github.com/riposte-net/riposte/invite"
	"github.com/riposte-net/riposte/transport"
)

// join says each line of in and prints the room's talk to out, until in, the context or the connection ends.
func join(ctx context.Context, address, name string, in io.Reader, out io.Writer) error {
	link, err := invite.Parse(address)
	if err != nil {
		return err
	}
	dialer := connect.Dialer{Protocol: protocol, ServerKey: link.Key, Hello: []byte(name), MaxMessage: 2 * maxLine}
	conn, err := dialer.Dial(ctx, link.Address)
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	go func() { leave(speak(ctx, conn, in)) }()
	for {
		m, err := conn.Receive(ctx)
		if err != nil {
			leave(err) // the first cause stands
			break
		}
		fmt.Fprintln(out, plain(m.Data))
	}
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func speak(ctx context.Context, conn *connect.Conn, in io.Reader) error {
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		err := conn.Send(ctx, transport.Reliable(0), lines.Bytes())
		if errors.Is(err, transport.ErrTooLarge) {
			fmt.Fprintf(os.Stderr, "not sent: a line may hold %d bytes\n", maxLine)
		} else if err != nil {
			return err
		}
	}
	return lines.Err()
}
