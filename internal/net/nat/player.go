package nat

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte/internal/net/inbox"
	"github.com/riposte-net/riposte/transport"
)

// HostAddr stands for a player's host, the only peer that it has.
var HostAddr = transport.Addr{Via: 1}

// A Player is the link to a host. Once it has had a path it never fails: it looks for another whenever that one is
// lost, until it is closed.
type Player struct {
	config  Config
	arrived *inbox.Inbox

	mu   sync.Mutex
	call *call
	err  error
}

// Dial starts to look for a path to the host, who need not be listening yet. The link may be used at once.
func Dial(config Config) *Player {
	p := &Player{config: config, arrived: inbox.New(maxArrived)}
	go p.run(p.redial())
	return p
}

func (p *Player) run(c *call) {
	for everConnected := false; c != nil; c = p.redial() {
		err := c.run(signal{})
		everConnected = everConnected || c.connected.Load()
		if !everConnected {
			p.stop(err)
			return
		}
		time.Sleep(maxRepeat - time.Since(c.began))
	}
}

// redial makes the next call, unless the link has stopped.
func (p *Player) redial() *call {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err != nil {
		return nil
	}
	p.call = newCall(p.config, p.arrived, HostAddr)
	p.call.id, p.call.side = nextCallID(), fromPlayer
	return p.call
}

var lastCallID atomic.Int64

// nextCallID follows the clock, so that it also grows from one process to the next.
func nextCallID() int64 {
	for {
		last := lastCallID.Load()
		if id := max(last+1, time.Now().UnixMilli()); lastCallID.CompareAndSwap(last, id) {
			return id
		}
	}
}

func (p *Player) stop(err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err == nil {
		p.err = err
	}
}

func (p *Player) current() *call {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.call
}

// Hear takes the host's signal, and ignores anything else. Any goroutine may call it, and it does not block.
func (p *Player) Hear(message []byte) {
	if s, ok := decode(message, fromHost); ok {
		if c := p.current(); s.Call == c.id {
			c.hear(s)
		}
	}
}

// Path returns the way to the host. Any goroutine may call it.
func (p *Player) Path() Path { return p.current().path() }

// Receive hands deliver the packets that have arrived. Its error is that of Flush.
func (p *Player) Receive(deliver func(transport.Packet)) error {
	p.arrived.Drain(deliver)
	return p.Flush()
}

// Send puts a packet on its way to the host. While there is no path, the last four wait for one.
func (p *Player) Send(packet transport.Packet) { p.current().unsent.Put(packet) }

// Flush fails, and says why, if the host refused the first call or no path was found within 8 seconds.
func (p *Player) Flush() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.err
}

// Close sends what is queued and ends the link.
func (p *Player) Close() error {
	p.stop(errHungUp)
	hangUp(p.current())
	return nil
}
