package web

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/riposte-net/riposte/internal/net/subnet"
	"github.com/riposte-net/riposte/transport"
)

var (
	errCrowded     = errors.New("too many pages are connected: try again later")
	errHostCrowded = errors.New("too many pages are connected from your address: close one")
)

// sessions is the table of connected pages.
type sessions struct {
	limit, hostLimit int
	running          sync.WaitGroup

	mu      sync.Mutex
	list    []*session // replaced, never edited, so that it can be read without the lock
	byVia   map[uint64]*session
	lastVia uint64
	closed  bool
}

func newSessions(limit, hostLimit int) *sessions {
	return &sessions{limit: limit, hostLimit: hostLimit, byVia: make(map[uint64]*session)}
}

// enter holds the session of this id, which it starts if there is none. The caller releases it.
func (t *sessions) enter(id, remoteAddr string) (*session, error) {
	remote, _ := netip.ParseAddrPort(remoteAddr) // a listener that is not TCP gives none
	remote = netip.AddrPortFrom(remote.Addr().Unmap(), remote.Port())
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, net.ErrClosed
	}
	neighbours := 0
	for _, s := range t.list {
		if s.id == id && s.hold() {
			return s, nil
		}
		if subnet.Of(s.addr.Remote.Addr()) == subnet.Of(remote.Addr()) {
			neighbours++
		}
	}
	if len(t.list) >= t.limit {
		return nil, errCrowded
	}
	if neighbours >= t.hostLimit {
		return nil, errHostCrowded
	}
	t.lastVia++
	s := newSession(id, transport.Addr{Remote: remote, Via: t.lastVia})
	t.list, t.byVia[s.addr.Via] = append(slices.Clip(t.list), s), s
	t.running.Go(func() {
		s.run()
		t.remove(s)
	})
	return s, nil
}

func (t *sessions) remove(s *session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byVia, s.addr.Via)
	t.list = slices.DeleteFunc(slices.Clone(t.list), func(other *session) bool { return other == s })
}

func (t *sessions) all() []*session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.list
}

func (t *sessions) at(addr transport.Addr) *session {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byVia[addr.Via]
}

func (t *sessions) err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return net.ErrClosed
	}
	return nil
}

func (t *sessions) close() {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	for _, s := range t.all() {
		s.end()
	}
	t.running.Wait()
}
