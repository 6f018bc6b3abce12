package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/riposte-net/riposte/connect"
	"github.com/riposte-net/riposte/transport"
)

func openRoom(t *testing.T) (address string, closeRoom func()) {
	l, err := listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- serve(ctx, l) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return l.LocalAddr().String(), cancel
}

type terminal struct {
	t        *testing.T
	keyboard io.WriteCloser
	screen   *bufio.Scanner
}

// enter runs a client. The end of its run is the end of its screen, with the same error.
func enter(t *testing.T, address, name string) terminal {
	in, keyboard := io.Pipe()
	screen, out := io.Pipe()
	t.Cleanup(func() { keyboard.Close(); screen.Close() })
	go func() { out.CloseWithError(join(t.Context(), address, name, in, out)) }()
	return terminal{t, keyboard, bufio.NewScanner(screen)}
}

func (u terminal) sees(want string) {
	u.t.Helper()
	u.screen.Scan()
	if u.screen.Text() != want {
		u.t.Fatalf("the screen shows %q (%v), want %q", u.screen.Text(), u.screen.Err(), want)
	}
}

func (u terminal) endsWith(want string) {
	u.t.Helper()
	for u.screen.Scan() {
		u.t.Log(u.screen.Text())
	}
	if err := u.screen.Err(); err == nil || !strings.Contains(err.Error(), want) {
		u.t.Fatalf("the client ended with %v, want %q", err, want)
	}
}

func TestMembersHearEachOtherAsPlainText(t *testing.T) {
	address, closeRoom := openRoom(t)
	ada := enter(t, address, "ada")
	ada.sees("* ada joined")
	bob := enter(t, address, "bob")
	bob.sees("* bob joined")
	ada.sees("* bob joined")

	fmt.Fprintln(bob.keyboard, strings.Repeat("x", maxLine+1))
	fmt.Fprintln(bob.keyboard, "grüß \x1b[2Jdich\r\a\u202e\xff!")
	ada.sees("bob: grüß [2Jdich!")
	bob.sees("bob: grüß [2Jdich!")
	bob.keyboard.Close()
	ada.sees("* bob left")
	closeRoom()
	ada.endsWith("the room has closed")
}

func TestAFloodEndsTheConnection(t *testing.T) {
	address, _ := openRoom(t)
	eve := enter(t, address, "eve")
	go fmt.Fprint(eve.keyboard, strings.Repeat("spam\n", 50*burstOfLines))
	eve.endsWith("too fast")
}

func TestBadNamesAreRefused(t *testing.T) {
	address, _ := openRoom(t)
	for _, name := range []string{"", "ada: hi", "\x1b[2J", strings.Repeat("a", maxName+1)} {
		enter(t, address, name).endsWith("choose a name")
	}
}

func TestALongLineOnAnUnreliableChannelEndsTheConnection(t *testing.T) {
	address, _ := openRoom(t)
	conn, err := connect.Dialer{Protocol: protocol, Hello: []byte("eve")}.Dial(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	for err = conn.Send(t.Context(), transport.Unreliable(0), make([]byte, maxLine+1)); err == nil; {
		_, err = conn.Receive(t.Context())
	}
	if !errors.Is(err, transport.ErrClosed) || !strings.Contains(err.Error(), "a line may hold") {
		t.Fatalf("the connection ended with %v", err)
	}
}
