//go:build !portable

package socket

import (
	"encoding/binary"
	"math"
	"net"
	"net/netip"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/riposte-net/riposte/transport"
)

// mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	unix.Msghdr
	size uint32
}

// A slot is the memory that one header points to.
type slot struct {
	control [72]byte // a time stamp and an IPv6 address, with their headers; first, to be aligned
	iov     unix.Iovec
	name    sockaddr
	data    [maxDatagram]byte
}

// A batch is the argument of recvmmsg or sendmmsg. It starts out ready to receive.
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
		h.Name, h.Iov, h.Control = &s.name[0], &s.iov, &s.control[0]
		h.Namelen = uint32(len(s.name))
		h.SetIovlen(1)
		h.SetControllen(len(s.control))
	}
	return b
}

// take returns received packet i with its stamp in Unix nanoseconds, and readies the header for the next.
func (b batch) take(i int) (p transport.Packet, stamp int64, whole bool) {
	h, s := &b.headers[i], &b.slots[i]
	p.Addr.Remote, p.Data = s.name.get(), s.data[:h.size]
	stamp = math.MaxInt64
	for rest := s.control[:h.Controllen]; len(rest) > unix.SizeofCmsghdr; {
		c, body := (*unix.Cmsghdr)(unsafe.Pointer(&rest[0])), unsafe.Pointer(&rest[unix.SizeofCmsghdr])
		switch {
		case c.Level == unix.SOL_SOCKET && c.Type == unix.SCM_TIMESTAMPNS:
			stamp = (*unix.Timespec)(body).Nano()
		case c.Level == unix.IPPROTO_IP && c.Type == unix.IP_PKTINFO:
			p.Addr.Local = netip.AddrFrom4((*unix.Inet4Pktinfo)(body).Spec_dst)
		case c.Level == unix.IPPROTO_IPV6 && c.Type == unix.IPV6_PKTINFO:
			p.Addr.Local = netip.AddrFrom16((*unix.Inet6Pktinfo)(body).Addr).Unmap()
		}
		rest = rest[min(unix.CmsgSpace(int(c.Len)-unix.SizeofCmsghdr), len(rest)):]
	}
	h.Namelen = uint32(len(s.name))
	h.SetControllen(len(s.control))
	return p, stamp, h.Flags&unix.MSG_TRUNC == 0
}

// put makes p outgoing packet i, and reports whether a socket of this family can send it.
func (b batch) put(i int, p transport.Packet, ipv6 bool) bool {
	to := p.Addr.Remote.Addr()
	if !to.IsValid() || !ipv6 && !to.Is4() || len(p.Data) > maxDatagram {
		return false
	}
	h, s := &b.headers[i], &b.slots[i]
	h.Namelen = s.name.set(p.Addr.Remote, ipv6)
	s.iov.SetLen(copy(s.data[:], p.Data))
	h.SetControllen(s.setSource(p.Addr.Local))
	return true
}

// setSource writes the control message that picks a packet's source, if there is one, and returns its length.
func (s *slot) setSource(from netip.Addr) int {
	c, body := (*unix.Cmsghdr)(unsafe.Pointer(&s.control[0])), unsafe.Pointer(&s.control[unix.SizeofCmsghdr])
	switch {
	case from.Is4(): // an IPv6 socket takes this form too
		c.Level, c.Type = unix.IPPROTO_IP, unix.IP_PKTINFO
		c.SetLen(unix.CmsgLen(unix.SizeofInet4Pktinfo))
		*(*unix.Inet4Pktinfo)(body) = unix.Inet4Pktinfo{Spec_dst: from.As4()}
	case from.Is6():
		c.Level, c.Type = unix.IPPROTO_IPV6, unix.IPV6_PKTINFO
		c.SetLen(unix.CmsgLen(unix.SizeofInet6Pktinfo))
		*(*unix.Inet6Pktinfo)(body) = unix.Inet6Pktinfo{Addr: from.As16()}
	default:
		return 0
	}
	return int(c.Len)
}

// A sockaddr is a sockaddr_in (family, port, address) or a sockaddr_in6 (family, port, flow, address, scope).
type sockaddr [unix.SizeofSockaddrInet6]byte

func (a *sockaddr) get() netip.AddrPort {
	port := binary.BigEndian.Uint16(a[2:])
	if binary.NativeEndian.Uint16(a[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), port)
	}
	ip := netip.AddrFrom16([16]byte(a[8:])).Unmap()
	if scope := binary.NativeEndian.Uint32(a[24:]); scope != 0 {
		ip = ip.WithZone(strconv.FormatUint(uint64(scope), 10))
	}
	return netip.AddrPortFrom(ip, port)
}

func (a *sockaddr) set(to netip.AddrPort, ipv6 bool) (size uint32) {
	*a = sockaddr{}
	binary.BigEndian.PutUint16(a[2:], to.Port())
	if !ipv6 {
		binary.NativeEndian.PutUint16(a[:], unix.AF_INET)
		*(*[4]byte)(a[4:]) = to.Addr().As4()
		return unix.SizeofSockaddrInet4
	}
	binary.NativeEndian.PutUint16(a[:], unix.AF_INET6)
	*(*[16]byte)(a[8:]) = to.Addr().As16()
	binary.NativeEndian.PutUint32(a[24:], scopeOf(to.Addr().Zone()))
	return unix.SizeofSockaddrInet6
}

// scopeOf returns the index of the interface that a zone names or numbers.
func scopeOf(zone string) uint32 {
	if zone == "" {
		return 0
	}
	if index, err := strconv.ParseUint(zone, 10, 32); err == nil {
		return uint32(index)
	}
	if face, err := net.InterfaceByName(zone); err == nil {
		return uint32(face.Index)
	}
	return 0
}

// canonical returns an address as this port reports it: with its zone as a number.
func canonical(a netip.AddrPort) netip.AddrPort {
	var name sockaddr
	name.set(a, true)
	return name.get()
}
