//go:build linux

package trial

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/bench/internal/message"
	"github.com/riposte-net/riposte/bench/internal/peer"
	"github.com/riposte-net/riposte/netsim"
)

// A Stream is one client that sends reliable-ordered messages of UpSize bytes to a server, through a proxy.
type Stream struct {
	// Rate is the messages in a second.
	Rate       int
	Duration   time.Duration
	Conditions netsim.Conditions
	Seed       uint64
}

// A Delivery is the outcome of a Stream whose messages all arrived, whole and in order.
type Delivery struct {
	// Delays holds each message's time from the sender's call to the receiver's hands.
	Delays []time.Duration
	// Bytes is the UDP payload for one message, both ways together, lost packets included and the handshake not.
	Bytes float64
}

// Run sends the stream. Several may run at once.
func (s Stream) Run(ctx context.Context, p Peer) (Delivery, error) {
	o := childArgs{role: "receiver", clients: 1, rate: s.Rate}
	o.ticks = max(int(s.Duration/o.period()), 1)
	ctx, cancel := limit(ctx, s.Duration)
	defer cancel()
	all, _, _, err := Processors()
	if err != nil {
		return Delivery{}, err
	}
	receiver, err := p.start(ctx, o, all)
	if err != nil {
		return Delivery{}, err
	}
	defer receiver.stop()
	var at listening
	if err := receiver.read(&at); err != nil {
		return Delivery{}, err
	}
	link, err := startProxy(at.Port, netsim.NewPath(s.Conditions, s.Seed))
	if err != nil {
		return Delivery{}, err
	}
	defer link.stop()
	o.role, o.port = "sender", link.port()
	sender, err := p.start(ctx, o, all)
	if err != nil {
		return Delivery{}, err
	}
	defer sender.stop()
	if err := sender.read(new(connected)); err != nil {
		return Delivery{}, err
	}
	handshake := link.bytes.Load()
	var d Delivery
	err = receiver.read(&d)
	d.Bytes = float64(link.bytes.Load()-handshake) / float64(o.ticks)
	return d, err
}

// connected is a sender's only line.
type connected struct{}

func runReceiver(library peer.Library, o childArgs) {
	var d Delivery
	deliver := func(_ int, msg []byte) {
		h, err := message.Verify(msg, UpSize)
		check(err)
		if h.Number != len(d.Delays) {
			check(fmt.Errorf("message %d came in place of %d", h.Number, len(d.Delays)))
		}
		d.Delays = append(d.Delays, clock()-h.Sent)
		if len(d.Delays) == o.ticks {
			say(d)
		}
	}
	receiver, port, err := library.Listen(peer.Config{Reliable: true, Size: UpSize, Deliver: deliver, Fail: check})
	check(err)
	say(listening{port})
	for {
		serve(receiver, time.Now().Add(o.period()))
	}
}

func runSender(library peer.Library, o childArgs) {
	deliver := func(int, []byte) { check(errors.New("a message came that nobody sent")) }
	sender, err := library.Dial(o.address(), peer.Config{Reliable: true, Size: UpSize, Deliver: deliver, Fail: check})
	check(err)
	for !sender.Connected() {
		serve(sender, time.Now().Add(o.period()))
	}
	say(connected{})
	msg, next := make([]byte, UpSize), time.Now()
	for number := 0; ; number++ {
		if number < o.ticks {
			check(sender.Send(0, message.Header{Number: number, Sent: clock()}.Fill(msg)))
		}
		next = next.Add(o.period())
		serve(sender, next)
	}
}

// serve answers packets as they arrive, until the deadline.
func serve(e peer.Endpoint, deadline time.Time) {
	for {
		check(e.Flush())
		check(e.Wait(deadline))
		check(e.Receive())
		if !time.Now().Before(deadline) {
			return
		}
	}
}
