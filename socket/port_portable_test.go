//go:build !linux || portable

package socket

import (
	"net"
	"net/netip"
	"os"
	"syscall"
	"testing"
)

// scriptedConn fails a read for each error on its channel, and yields a packet for each nil.
type scriptedConn struct {
	udpConn
	reads chan error
}

func (c scriptedConn) ReadMsgUDPAddrPort(b, _ []byte) (n, oobn, flags int, from netip.AddrPort, err error) {
	err, open := <-c.reads
	if !open {
		err = net.ErrClosed
	}
	return copy(b, "alive"), 0, 0, netip.MustParseAddrPort("[::ffff:127.0.0.1]:9"), err
}

func (c scriptedConn) Close() error {
	close(c.reads)
	return nil
}

func TestReadingSurvivesWindowsResetErrors(t *testing.T) {
	conn := scriptedConn{reads: make(chan error, 3)}
	for _, errno := range []syscall.Errno{10054, 10052} {
		conn.reads <- &net.OpError{Op: "read", Err: os.NewSyscallError("wsarecvmsg", errno)}
	}
	conn.reads <- nil
	s := socketOn(conn)
	defer s.Close()
	if got := await(t, s, 1); len(got) != 1 || got[0].Addr.Remote.String() != "127.0.0.1:9" {
		t.Fatalf("received %v, want one packet from 127.0.0.1:9", got)
	}
}
