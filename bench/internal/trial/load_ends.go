//go:build linux

package trial

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/riposte-net/riposte/bench/internal/message"
	"github.com/riposte-net/riposte/bench/internal/peer"
)

// runServer numbers its ticks from when it has heard every client.
func runServer(library peer.Library, o childArgs) {
	t := newTally(o, UpSize)
	server, port, err := library.Listen(peer.Config{Size: UpSize, Deliver: t.take, Fail: check})
	check(err)
	empty := liveHeap()
	say(listening{port})

	wait := ticker(o.period(), 0)
	for !t.heardAll() {
		wait()
		check(server.Receive())
		check(server.Flush())
	}
	msg := make([]byte, DownSize)
	measure(o, wait, server.BytesSent, func(number int) {
		check(server.Receive())
		for conn, client := range t.clients {
			check(server.Send(conn, message.Header{Client: client, Number: number}.Fill(msg)))
		}
		check(server.Flush())
	}, func(u usage) {
		u.Verified, u.Heap = t.count(), liveHeap()-empty
		say(u)
	})
}

// runClients numbers its ticks from when all are connected. They fall halfway between the server's.
func runClients(library peer.Library, o childArgs) {
	t := newTally(o, DownSize)
	clients := make([]peer.Endpoint, o.clients)
	for i := range clients {
		t.clients[i] = i
		deliver := func(_ int, msg []byte) { t.take(i, msg) }
		var err error
		clients[i], err = library.Dial(o.address(), peer.Config{Size: DownSize, Deliver: deliver, Fail: check})
		check(err)
	}
	connect(clients, o.period())

	bytesSent := func() (bytes uint64) {
		for _, c := range clients {
			bytes += c.BytesSent()
		}
		return bytes
	}
	msg := make([]byte, UpSize)
	measure(o, ticker(o.period(), o.period()/2), bytesSent, func(number int) {
		for i, c := range clients {
			check(c.Receive())
			check(c.Send(0, message.Header{Client: i, Number: number}.Fill(msg)))
			check(c.Flush())
		}
	}, func(u usage) {
		u.Verified = t.count()
		say(u)
	})
}

// connect lets the clients join a few at a time, as a server limits the handshakes from one address.
func connect(clients []peer.Endpoint, period time.Duration) {
	const atOnce = 64
	for joined := 0; joined < len(clients); time.Sleep(period / 4) {
		for _, c := range clients[:min(joined+atOnce, len(clients))] {
			check(c.Receive())
			check(c.Flush())
		}
		for joined < len(clients) && clients[joined].Connected() {
			joined++
		}
	}
}

// measure runs ticks for ever, and reports what the measured ones used once their messages have had time to arrive.
func measure(o childArgs, wait func(), bytesSent func() uint64, tick func(number int), report func(usage)) {
	var u usage
	add := func(sign int64) {
		var r unix.Rusage
		check(unix.Getrusage(unix.RUSAGE_SELF, &r))
		u.User += time.Duration(sign * r.Utime.Nano())
		u.System += time.Duration(sign * r.Stime.Nano())
		u.BytesSent += sign * int64(bytesSent())
	}
	for number := 0; ; number++ {
		wait()
		switch number {
		case o.warmUp:
			add(-1)
		case o.warmUp + o.ticks:
			add(+1)
		case 2*o.warmUp + o.ticks:
			report(u)
		}
		tick(number)
	}
}

// ticker returns a function that sleeps until the next tick. Ticks fall at a phase of the shared clock, and a late
// one is made up.
func ticker(period, phase time.Duration) func() {
	next := time.Now().Add(phase - clock()%period)
	return func() {
		next = next.Add(period)
		time.Sleep(time.Until(next))
	}
}

func liveHeap() int64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc + m.StackInuse)
}

const unheard = -1

// A tally verifies incoming messages, and counts those of the measured ticks, once each.
type tally struct {
	childArgs
	size int

	mu       sync.Mutex
	clients  []int // by connection; written only until all have been heard
	newest   []int
	verified int64
}

func newTally(o childArgs, size int) *tally {
	none := slices.Repeat([]int{unheard}, o.clients)
	return &tally{childArgs: o, size: size, clients: none, newest: slices.Clone(none)}
}

func (t *tally) take(conn int, msg []byte) {
	h, err := message.Verify(msg, t.size)
	check(err)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.clients[conn] == unheard {
		t.clients[conn] = h.Client
	} else if t.clients[conn] != h.Client {
		check(fmt.Errorf("client %d's message came on client %d's connection", h.Client, t.clients[conn]))
	}
	if h.Number > t.newest[conn] {
		t.newest[conn] = h.Number
		if t.warmUp <= h.Number && h.Number < t.warmUp+t.ticks {
			t.verified++
		}
	}
}

func (t *tally) heardAll() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !slices.Contains(t.clients, unheard)
}

func (t *tally) count() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.verified
}
