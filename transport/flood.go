package transport

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash"
	"net/netip"
	"time"
)

// cookiePeriod is how long a cookie is good for, at least; at most, it is twice as long.
const cookiePeriod = 10 * time.Second

// cookieJar lets a client prove that it receives at its address, while the server remembers nothing.
type cookieJar struct {
	mac hash.Hash
	buf []byte
}

func newCookieJar(secret [keySize]byte) cookieJar {
	return cookieJar{mac: hmac.New(sha256.New, secret[:])}
}

func (j *cookieJar) issue(id attemptID, now time.Time) cookie {
	ip := id.addr.Remote.Addr().As16()
	b := be.AppendUint64(j.buf[:0], uint64(now.Truncate(cookiePeriod).Unix()))
	b = be.AppendUint16(append(b, ip[:]...), id.addr.Remote.Port())
	b = append(be.AppendUint64(b, id.addr.Via), id.token[:]...)
	j.mac.Reset()
	j.mac.Write(b)
	j.buf = j.mac.Sum(b[:0])
	return cookie(j.buf)
}

func (j *cookieJar) valid(c cookie, id attemptID, now time.Time) bool {
	if c == (cookie{}) {
		return false
	}
	current, previous := j.issue(id, now), j.issue(id, now.Add(-cookiePeriod))
	return hmac.Equal(c[:], current[:]) || hmac.Equal(c[:], previous[:])
}

// source is what one party can be expected to hold: an IPv4 address, an IPv6 /64, or a path without an address.
type source struct {
	network netip.Addr
	via     uint64
}

func sourceOf(addr Addr) source {
	ip := addr.Remote.Addr()
	switch {
	case !ip.IsValid():
		return source{via: addr.Via}
	case ip.Is6():
		ip = netip.PrefixFrom(ip, 64).Masked().Addr()
	}
	return source{network: ip}
}

// allowance is a token bucket that runs on the time it is given.
type allowance struct {
	cost   time.Duration // of one event
	burst  int
	paidTo time.Time
}

func (a *allowance) take(now time.Time) bool {
	if a.paidTo.Before(now) {
		a.paidTo = now
	}
	if a.paidTo.Sub(now) >= time.Duration(a.burst)*a.cost {
		return false
	}
	a.paidTo = a.paidTo.Add(a.cost)
	return true
}
