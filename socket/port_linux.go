//go:build !portable

package socket

import (
	"encoding/binary"
	"errors"
	"net"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/riposte-net/riposte/transport"
)

// batchSize is the most packets in one system call.
const batchSize = 64

// A port is a non-blocking socket that Go's poller does not watch, so an arriving packet wakes nobody.
type port struct {
	fd    int
	alarm int // an eventfd that ends a wait
	ipv6  bool

	in      batch
	emptied time.Time // when the kernel's queue was last seen empty

	// mu keeps other goroutines off descriptors that are closed, and so may be reused.
	mu     sync.RWMutex
	closed bool
}

// newPort takes conn's socket over. A duplicate of its descriptor outlives conn, and is unknown to the poller.
func newPort(conn *net.UDPConn, learnLocal bool) (*port, error) {
	defer conn.Close()
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	p := &port{
		ipv6:    conn.LocalAddr().(*net.UDPAddr).IP.To4() == nil,
		in:      newBatch(batchSize),
		emptied: time.Now(),
	}
	var adoptErr error
	err = raw.Control(func(fd uintptr) { adoptErr = p.adopt(int(fd), learnLocal) })
	return p, errors.Join(err, adoptErr)
}

func (p *port) adopt(fd int, learnLocal bool) error {
	// Our packets are sized to need no fragments. Saying so spares the kernel hashing an IPv4 identifier for each, and
	// a kernel that refuses is only slower.
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_MTU_DISCOVER, unix.IP_PMTUDISC_PROBE)
	err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)
	if err == nil && learnLocal {
		if p.ipv6 {
			err = unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
		} else {
			err = unix.SetsockoptInt(fd, unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
		}
	}
	if err != nil {
		return os.NewSyscallError("setsockopt", err)
	}
	p.fd, err = unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("fcntl", err)
	}
	p.alarm, err = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return errors.Join(os.NewSyscallError("eventfd", err), unix.Close(p.fd))
	}
	return nil
}

// transfer calls recvmmsg or sendmmsg. Neither blocks here, so the scheduler need not hand the thread's work away.
func (p *port) transfer(call uintptr, headers []mmsghdr) (int, unix.Errno) {
	n, _, errno := unix.RawSyscall6(call, uintptr(p.fd), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)),
		unix.MSG_DONTWAIT, 0, 0)
	return int(n), errno
}

func (p *port) receive(deliver func(transport.Packet)) error {
	for range maxDrain / batchSize {
		n, errno := p.transfer(unix.SYS_RECVMMSG, p.in.headers)
		now := time.Now()
		switch errno {
		case 0:
		case unix.EAGAIN:
			n = 0
		case unix.EBADF, unix.ENOTSOCK, unix.EFAULT, unix.EINVAL, unix.ENOSYS:
			return os.NewSyscallError("recvmmsg", errno)
		default:
			continue
		}
		// The kernel stamps by the wall clock. As ages they keep now's monotonic reading, and bounding the ages hides
		// a step of that clock.
		wall, oldest := now.UnixNano(), now.Sub(p.emptied)
		for i := range n {
			packet, stamp, whole := p.in.take(i)
			if whole {
				packet.At = now.Add(-min(max(time.Duration(wall-stamp), 0), oldest))
				deliver(packet)
			}
		}
		if n < batchSize {
			p.emptied = now
			break
		}
	}
	return nil
}

// A queue gathers one goroutine's packets for one system call.
type queue struct {
	port   *port
	out    batch
	queued int
}

func newQueue(p *port) queue { return queue{port: p, out: newBatch(batchSize)} }

func (q *queue) send(packet transport.Packet) {
	if q.out.put(q.queued, packet, q.port.ipv6) {
		q.queued++
	}
	if q.queued == batchSize {
		q.flush()
	}
}

func (q *queue) flush() {
	q.port.mu.RLock()
	defer q.port.mu.RUnlock()
	for sent := 0; sent < q.queued && !q.port.closed; {
		n, errno := q.port.transfer(unix.SYS_SENDMMSG, q.out.headers[sent:q.queued])
		if errno != 0 {
			n = 1 // the first packet cannot go, which says nothing of the others
		}
		sent += n
	}
	q.queued = 0
}

var singles = sync.Pool{New: func() any { b := newBatch(1); return &b }}

// write sends one packet at once, from any goroutine.
func (p *port) write(packet transport.Packet) {
	b := singles.Get().(*batch)
	defer singles.Put(b)
	p.mu.RLock()
	defer p.mu.RUnlock()
	if !p.closed && b.put(0, packet, p.ipv6) {
		_, _ = p.transfer(unix.SYS_SENDMMSG, b.headers)
	}
}

func (p *port) wait(deadline time.Time) error {
	fds := [...]unix.PollFd{{Fd: int32(p.fd), Events: unix.POLLIN}, {Fd: int32(p.alarm), Events: unix.POLLIN}}
	for {
		var timeout *unix.Timespec
		if !deadline.IsZero() {
			left := unix.NsecToTimespec(int64(max(time.Until(deadline), 0)))
			timeout = &left
		}
		_, err := unix.Ppoll(fds[:], timeout, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if fds[1].Revents != 0 {
			var count [8]byte
			_, _ = unix.Read(p.alarm, count[:])
		}
		return os.NewSyscallError("ppoll", err)
	}
}

func (p *port) wake() {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if !p.closed {
		var one [8]byte
		binary.NativeEndian.PutUint64(one[:], 1)
		_, _ = unix.Write(p.alarm, one[:])
	}
}

func (p *port) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	return errors.Join(unix.Close(p.fd), unix.Close(p.alarm))
}
