//go:build linux

package peer

import (
	"cmp"
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// floorLibrary is no library: the messages are the packets, moved by recvmmsg and sendmmsg outside Go's poller.
type floorLibrary struct{}

const (
	serverBatch = 256
	clientBatch = 4
)

// mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	unix.Msghdr
	size uint32
}

type slot struct {
	iov  unix.Iovec
	name unix.RawSockaddrInet4
	data [256]byte
}

type batch struct {
	headers []mmsghdr
	slots   []slot
}

func newBatch(size int) batch {
	b := batch{make([]mmsghdr, size), make([]slot, size)}
	for i := range size {
		h, s := &b.headers[i], &b.slots[i]
		s.iov.Base = &s.data[0]
		s.iov.SetLen(len(s.data))
		h.Name, h.Namelen, h.Iov = (*byte)(unsafe.Pointer(&s.name)), unix.SizeofSockaddrInet4, &s.iov
		h.SetIovlen(1)
	}
	return b
}

type floorEndpoint struct {
	config  Config
	fd      int
	in, out batch
	queued  int
	names   []unix.RawSockaddrInet4
	conns   map[uint16]int // by port, since every address is loopback
	sent    uint64
}

func openFloor(c Config, batchSize int) (*floorEndpoint, error) {
	if c.Reliable {
		return nil, errors.New("bare sockets have no reliable messages")
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socket", err)
	}
	e := &floorEndpoint{config: c, fd: fd, in: newBatch(batchSize), out: newBatch(batchSize), conns: map[uint16]int{}}
	return e, cmp.Or(
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, kernelBuffer),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUF, kernelBuffer),
		unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}),
	)
}

func (floorLibrary) Listen(c Config) (Endpoint, int, error) {
	e, err := openFloor(c, serverBatch)
	if err != nil {
		return nil, 0, err
	}
	local, err := unix.Getsockname(e.fd)
	if err != nil {
		return nil, 0, os.NewSyscallError("getsockname", err)
	}
	return e, local.(*unix.SockaddrInet4).Port, nil
}

func (floorLibrary) Dial(address string, c Config) (Endpoint, error) {
	server, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, err
	}
	e, err := openFloor(c, clientBatch)
	if err != nil {
		return nil, err
	}
	port := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, server.Port()))
	e.conn(unix.RawSockaddrInet4{Family: unix.AF_INET, Port: port, Addr: server.Addr().As4()})
	return e, nil
}

// conn returns the number of the connection with this address, which it makes if need be.
func (e *floorEndpoint) conn(name unix.RawSockaddrInet4) int {
	conn, known := e.conns[name.Port]
	if !known {
		conn, e.names = len(e.names), append(e.names, name)
		e.conns[name.Port] = conn
	}
	return conn
}

func (e *floorEndpoint) transfer(call uintptr, headers []mmsghdr) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(call, uintptr(e.fd), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)),
		unix.MSG_DONTWAIT, 0, 0)
	return int(n), errno
}

func (e *floorEndpoint) Receive() error {
	for {
		n, errno := e.transfer(unix.SYS_RECVMMSG, e.in.headers)
		if errno == unix.EAGAIN {
			return nil
		} else if errno != 0 {
			return os.NewSyscallError("recvmmsg", errno)
		}
		for i := range n {
			s := &e.in.slots[i]
			e.config.Deliver(e.conn(s.name), s.data[:e.in.headers[i].size])
		}
		if n < len(e.in.headers) {
			return nil
		}
	}
}

func (e *floorEndpoint) Send(conn int, msg []byte) error {
	s := &e.out.slots[e.queued]
	s.name = e.names[conn]
	s.iov.SetLen(copy(s.data[:], msg))
	e.sent += uint64(len(msg))
	e.queued++
	if e.queued == len(e.out.slots) {
		return e.Flush()
	}
	return nil
}

func (e *floorEndpoint) Flush() error {
	for done := 0; done < e.queued; {
		n, errno := e.transfer(unix.SYS_SENDMMSG, e.out.headers[done:e.queued])
		if errno != 0 {
			return os.NewSyscallError("sendmmsg", errno)
		}
		done += n
	}
	e.queued = 0
	return nil
}

func (e *floorEndpoint) Wait(time.Time) error { return errors.ErrUnsupported }
func (e *floorEndpoint) Connected() bool      { return true }
func (e *floorEndpoint) BytesSent() uint64    { return e.sent }
