package proxy

import (
	"math"
	"sync"
	"time"

	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

// A lane runs one direction of one client's path in real time. Its methods need the lock that its timer takes.
type lane struct {
	pipe    *netsim.Pipe
	traffic *Traffic
	write   func([]byte) (int, error)
	timer   *time.Timer
	active  time.Time
	closed  bool
}

func newLane(mu *sync.Mutex, pipe *netsim.Pipe, traffic *Traffic, write func([]byte) (int, error)) *lane {
	l := &lane{pipe: pipe, traffic: traffic, write: write}
	l.timer = time.AfterFunc(math.MaxInt64, func() {
		mu.Lock()
		defer mu.Unlock()
		if !l.closed {
			l.forwardDue()
		}
	})
	return l
}

func (l *lane) send(data []byte, at time.Time) {
	l.traffic.PacketsIn++
	l.traffic.BytesIn += int64(len(data))
	l.pipe.Send(transport.Packet{Data: data, At: at})
	l.forwardDue()
}

func (l *lane) forwardDue() {
	l.active = time.Now()
	l.pipe.Receive(l.active, l.forward)
	if next, ok := l.pipe.Next(); ok {
		l.timer.Reset(time.Until(next))
	}
}

func (l *lane) forward(packet transport.Packet) {
	if _, err := l.write(packet.Data); err != nil {
		l.traffic.SendErrors++
		return
	}
	l.traffic.PacketsOut++
	l.traffic.BytesOut += int64(len(packet.Data))
}

// idle returns how long the lane has been empty.
func (l *lane) idle() time.Duration {
	if _, busy := l.pipe.Next(); busy {
		return 0
	}
	return time.Since(l.active)
}

// close stops the lane, and adds its drops to the totals.
func (l *lane) close() {
	l.closed = true
	l.timer.Stop()
	drops, total := private.Get(l.pipe), &l.traffic.Dropped
	total.Loss += drops.Loss
	total.Outage += drops.Outage
	total.MTU += drops.MTU
	total.Queue += drops.Queue
}
