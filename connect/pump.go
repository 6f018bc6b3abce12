package connect

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/riposte-net/riposte/transport"
)

const (
	// Packets and calls of Send are served at once. These ticks only drive the machine's timers.
	briskTick = 5 * time.Millisecond
	idleTick  = 50 * time.Millisecond
	// Ticks stay brisk while a message may need repeating, and while a packet may be owed an acknowledgement. The
	// second span is short because an idle connection still exchanges keepalives.
	briskAfterCall   = 500 * time.Millisecond
	briskAfterPacket = 40 * time.Millisecond

	// A turn visits every blocked call, so with this many it pays to rest between turns while packets gather.
	crowd     = 256
	crowdRest = time.Millisecond
)

// link is what a pump needs of a socket.
type link interface {
	transport.Link
	Wait(deadline time.Time) error
	Wake()
}

// machine is a transport client or server.
type machine interface {
	Receive(transport.Packet)
	Flush(now time.Time, send func(transport.Packet))
	Done() bool
}

// A pump moves packets between a link and a machine, and completes the calls that wait on the machine.
type pump struct {
	link    link
	stopped chan struct{} // closed once the link is

	mu         sync.Mutex // guards what follows, the machine and its connections
	machine    machine
	calls      []*call // oldest first
	briskUntil time.Time
	woken      bool
	stopping   bool
	err        error // why the pump has stopped
}

// A call is a blocked method. The pump retries it in the caller's place, so a goroutine wakes only for its result.
type call struct {
	try    func() bool
	result chan error
}

func newPump(l link, m machine) *pump {
	return &pump{link: l, machine: m, stopped: make(chan struct{})}
}

func (p *pump) run() {
	defer close(p.stopped)
	err := p.loop()
	if !errors.Is(err, transport.ErrClosed) {
		err = fmt.Errorf("%w: the socket failed: %w", transport.ErrClosed, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.link.Close() // everything has been flushed, so there is nothing left to lose
	p.err = err
	for _, c := range p.calls {
		c.result <- err
	}
	p.calls = nil
}

func (p *pump) loop() error {
	for {
		next, crowded, err := p.turn()
		if err != nil {
			return err
		}
		if crowded {
			time.Sleep(crowdRest)
		}
		// Wait may block in a system call, and the callers that were just woken would be stuck behind it.
		runtime.Gosched()
		if err := p.link.Wait(next); err != nil {
			return err
		}
	}
}

// turn does all that is due, and says when the next turn is. An error stops the pump.
func (p *pump) turn() (next time.Time, crowded bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.woken = false
	traffic := false
	err = p.link.Receive(func(packet transport.Packet) { traffic = true; p.machine.Receive(packet) })
	now := time.Now()
	p.machine.Flush(now, func(packet transport.Packet) { traffic = true; p.link.Send(packet) })
	err = errors.Join(err, p.link.Flush())
	crowded = len(p.calls) >= crowd
	p.calls = slices.DeleteFunc(p.calls, (*call).complete)
	if err == nil && (p.stopping || p.machine.Done()) {
		err = transport.ErrClosed
	}
	if until := now.Add(briskAfterPacket); traffic && until.After(p.briskUntil) {
		p.briskUntil = until
	}
	if now.Before(p.briskUntil) {
		return now.Add(briskTick), crowded, err
	}
	return now.Add(idleTick), crowded, err
}

func (c *call) complete() bool {
	done := c.try()
	if done {
		c.result <- nil
	}
	return done
}

// hurry asks for a turn at once. The caller holds the lock.
func (p *pump) hurry() {
	p.briskUntil = time.Now().Add(briskAfterCall)
	if !p.woken {
		p.woken = true
		p.link.Wake()
	}
}

// await runs try under the lock, now and after each turn, until it reports true. An error means that it never did.
func (p *pump) await(ctx context.Context, try func() bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c, err := p.begin(try)
	if c == nil {
		return err
	}
	select {
	case err := <-c.result:
		return err
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.calls, c)
	if i < 0 {
		return <-c.result // it has taken effect meanwhile
	}
	p.calls = slices.Delete(p.calls, i, i+1)
	return ctx.Err()
}

// begin returns a call only if there is something to wait for.
func (p *pump) begin(try func() bool) (*call, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if try() {
		return nil, nil
	}
	if p.err != nil {
		return nil, p.err
	}
	c := &call{try, make(chan error, 1)}
	p.calls = append(p.calls, c)
	return c, nil
}

// do runs f under the lock, and has whatever it queues sent.
func (p *pump) do(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
	p.hurry()
}

// stop ends the pump after one more turn, and waits for that.
func (p *pump) stop() {
	p.do(func() { p.stopping = true })
	<-p.stopped
}
