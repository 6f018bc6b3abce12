package relay

import (
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"

	"github.com/riposte-net/riposte/internal/net/subnet"
)

// maxPermissions bounds the IP addresses that one allocation may ask to exchange packets with.
const maxPermissions = 32

// quotas counts allocations and bytes against the limits.
type quotas struct {
	config Config

	mu        sync.Mutex
	stats     Stats
	bytes     *rate.Limiter
	accounts  map[string]*account // by holder
	ports     map[uint16]*lease
	clients   map[netip.AddrPort]*lease
	perSubnet map[netip.Prefix]int
}

// An account lasts as long as its holder has an allocation.
type account struct {
	holder      string
	allocations int
	bytes       *rate.Limiter
}

// A lease is the record of an allocation.
type lease struct {
	account *account
	peers   []netip.Addr
}

func newQuotas(config Config) *quotas {
	return &quotas{
		config: config, bytes: byteLimiter(config.Rate), accounts: map[string]*account{},
		ports: map[uint16]*lease{}, clients: map[netip.AddrPort]*lease{}, perSubnet: map[netip.Prefix]int{},
	}
}

// byteLimiter allows a quarter of a second's worth at once, and at least a few whole packets.
func byteLimiter(perSecond int) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(perSecond), max(perSecond/4, 8<<10))
}

// mayAllocate reserves nothing, since pion serves a port's requests one at a time.
func (l *quotas) mayAllocate(holder, _ string, client net.Addr) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	account, from := l.accounts[holder], subnet.Of(addrOf(client).Addr())
	if len(l.ports) >= l.config.MaxAllocations || l.perSubnet[from] >= l.config.MaxPerAddress ||
		account != nil && account.allocations >= l.config.MaxPerHolder {
		l.stats.Refused++
		return false
	}
	return true
}

func (l *quotas) open(holder string, port uint16) *account {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.accounts[holder]
	if a == nil {
		a = &account{holder: holder, bytes: byteLimiter(l.config.RatePerHolder)}
		l.accounts[holder] = a
	}
	a.allocations++
	l.ports[port] = &lease{account: a}
	return a
}

func (l *quotas) close(port uint16, a *account) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if lease := l.ports[port]; lease == nil || lease.account != a {
		return // closed already
	}
	delete(l.ports, port)
	a.allocations--
	if a.allocations == 0 {
		delete(l.accounts, a.holder)
	}
}

// events say whose each port is, which pion does not say when it asks for one.
func (l *quotas) events() turn.EventHandler {
	return turn.EventHandler{
		OnAllocationCreated: func(client, _ net.Addr, _, _, _ string, relayed net.Addr, _ int) {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.clients[addrOf(client)] = l.ports[addrOf(relayed).Port()]
			l.perSubnet[subnet.Of(addrOf(client).Addr())]++
		},
		OnAllocationDeleted: func(client, _ net.Addr, _, _, _ string) {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.clients, addrOf(client))
			key := subnet.Of(addrOf(client).Addr())
			l.perSubnet[key]--
			if l.perSubnet[key] <= 0 {
				delete(l.perSubnet, key)
			}
		},
	}
}

func (l *quotas) mayPermit(client net.Addr, peer net.IP) bool {
	ip, _ := netip.AddrFromSlice(peer)
	l.mu.Lock()
	defer l.mu.Unlock()
	lease := l.clients[addrOf(client)]
	if lease == nil {
		return false
	}
	if !slices.Contains(lease.peers, ip.Unmap()) {
		if len(lease.peers) == maxPermissions {
			return false
		}
		lease.peers = append(lease.peers, ip.Unmap())
	}
	return true
}

func (l *quotas) permitted(port uint16, peer netip.Addr) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	lease := l.ports[port]
	return lease != nil && slices.Contains(lease.peers, peer)
}

func (l *quotas) holds(port uint16) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ports[port] != nil
}

// pass counts a packet, and reports whether to relay it.
func (l *quotas) pass(a *account, size int, allowed bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	const headers = 28 // of IPv4 and UDP, so that empty packets are not free
	switch now := time.Now(); {
	case !allowed:
		l.stats.Blocked++
	case !a.bytes.AllowN(now, size+headers) || !l.bytes.AllowN(now, size+headers):
		l.stats.Throttled++
	default:
		l.stats.Bytes += uint64(size)
		return true
	}
	return false
}

func (l *quotas) snapshot() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats := l.stats
	stats.Allocations = len(l.ports)
	return stats
}
