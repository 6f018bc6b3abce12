package web

import (
	"context"
	"sync"
	"time"

	"github.com/riposte-net/riposte/internal/net/async"
	"github.com/riposte-net/riposte/internal/net/inbox"
	"github.com/riposte-net/riposte/transport"
)

const (
	// maxQueued is the most packets that wait for a session, each way.
	maxQueued = 128
	// idleLimit ends a session that has sent no packet for between once and twice this long.
	idleLimit = 15 * time.Second
	// closeGrace is how long the match has to collect a page's close frame after its carriers have closed.
	closeGrace = 250 * time.Millisecond
)

// A carrier takes packets to a page. It may block, or drop them.
type carrier interface {
	carry(packet []byte)
}

type carrierKind int

const (
	webSocket carrierKind = iota
	dataChannel
)

// A session is one page's place on the link. It lasts while a request or a carrier holds it, and is not idle.
type session struct {
	id      string
	addr    transport.Addr
	in, out *inbox.Inbox
	ctx     context.Context // ends with the session, which closes its carriers
	end     context.CancelFunc

	mu      sync.Mutex
	holders int
	claimed [2]bool // by carrierKind
	reply   carrier // the one that the page used last, as the page knows best which works
	heard   bool
}

// newSession returns a session with one holder.
func newSession(id string, addr transport.Addr) *session {
	s := &session{id: id, addr: addr, in: inbox.New(maxQueued), out: inbox.New(maxQueued), holders: 1}
	s.ctx, s.end = context.WithCancel(context.Background())
	return s
}

// hold reports whether the session is still live, and if so keeps it until release.
func (s *session) hold() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.holders++
	return true
}

func (s *session) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holders--
	if s.holders > 0 {
		return
	}
	time.AfterFunc(closeGrace, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.holders == 0 {
			s.end()
		}
	})
}

// claim reports whether this is the session's first carrier of its kind. One of each bounds what a session costs.
func (s *session) claim(kind carrierKind) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	first := !s.claimed[kind]
	s.claimed[kind] = true
	return first
}

// receive takes a packet that came on a carrier.
func (s *session) receive(on carrier, packet []byte) {
	if len(packet) > transport.MaxPacket {
		return
	}
	s.mu.Lock()
	s.reply, s.heard = on, true
	s.mu.Unlock()
	s.in.Put(transport.Packet{Addr: s.addr, Data: packet, At: time.Now()})
}

// run sends the match's packets until the session ends.
func (s *session) run() {
	go s.endWhenIdle()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.out.Ready():
			s.out.Drain(s.send)
		}
	}
}

func (s *session) send(p transport.Packet) {
	s.mu.Lock()
	reply := s.reply
	s.mu.Unlock()
	if reply != nil {
		reply.carry(p.Data)
	}
}

func (s *session) endWhenIdle() {
	defer s.end()
	for heard := true; heard && async.Sleep(s.ctx, idleLimit); {
		s.mu.Lock()
		heard, s.heard = s.heard, false
		s.mu.Unlock()
	}
}
