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

// A ledger keeps the quotas.
type ledger struct {
	config Config

	mu          sync.Mutex
	stats       Stats
	bytes       *rate.Limiter
	accounts    map[string]*account // by holder
	ports       map[uint16]*lease
	clients     map[netip.AddrPort]*lease
	subscribers map[netip.Prefix]int
}

// An account lasts as long as its holder has an allocation.
type account struct {
	holder      string
	allocations int
	bytes       *rate.Limiter
}

// A lease is the ledger's record of an allocation.
type lease struct {
	account *account
	peers   []netip.Addr
}

func newLedger(config Config) *ledger {
	return &ledger{
		config: config, bytes: byteLimiter(config.Rate), accounts: map[string]*account{},
		ports: map[uint16]*lease{}, clients: map[netip.AddrPort]*lease{}, subscribers: map[netip.Prefix]int{},
	}
}

// byteLimiter allows a quarter of a second's worth at once, and at least a few whole packets.
func byteLimiter(perSecond int) *rate.Limiter {
	return rate.NewLimiter(rate.Limit(perSecond), max(perSecond/4, 8<<10))
}

// mayAllocate reserves nothing, since pion serves a port's requests one at a time.
func (l *ledger) mayAllocate(holder, _ string, client net.Addr) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	account, from := l.accounts[holder], subnet.Of(addrOf(client).Addr())
	if len(l.ports) >= l.config.MaxAllocations || l.subscribers[from] >= l.config.MaxPerAddress ||
		account != nil && account.allocations >= l.config.MaxPerHolder {
		l.stats.Refused++
		return false
	}
	return true
}

func (l *ledger) open(holder string, port uint16) *account {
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

func (l *ledger) close(port uint16, a *account) {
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

// events tell the ledger whose each port is, which pion does not say when it asks for one.
func (l *ledger) events() turn.EventHandler {
	return turn.EventHandler{
		OnAllocationCreated: func(client, _ net.Addr, _, _, _ string, relayed net.Addr, _ int) {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.clients[addrOf(client)] = l.ports[addrOf(relayed).Port()]
			l.subscribers[subnet.Of(addrOf(client).Addr())]++
		},
		OnAllocationDeleted: func(client, _ net.Addr, _, _, _ string) {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.clients, addrOf(client))
			key := subnet.Of(addrOf(client).Addr())
			l.subscribers[key]--
			if l.subscribers[key] <= 0 {
				delete(l.subscribers, key)
			}
		},
	}
}

func (l *ledger) mayPermit(client net.Addr, peer net.IP) bool {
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

func (l *ledger) permitted(port uint16, peer netip.Addr) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	lease := l.ports[port]
	return lease != nil && slices.Contains(lease.peers, peer)
}

func (l *ledger) holds(port uint16) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ports[port] != nil
}

// pass counts a packet, and reports whether to relay it.
func (l *ledger) pass(a *account, size int, allowed bool) bool {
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

func (l *ledger) snapshot() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats := l.stats
	stats.Allocations = len(l.ports)
	return stats
}
