package riposte

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/transport"
)

// A command is 8 bits of kindCommand, varints for its number and its stream, and the row.
//
// A seat's commands are numbered from 1, and the seat remembers the last that the rules took, which checkpoints carry
// beside its effects. The client keeps each command until a receipt, 8 bits of kindReceipt and a number, says that it
// is taken for good: in a match that can migrate, once the successors hold it. Each start says which commands the seat
// has, and the client sends the others again, unless they belong to an earlier level.
const (
	maxCommandNumber = 1<<40 - 1
	orderReceipt     = 4

	maxKept      = 1024
	commandBurst = 256
	commandRate  = 120 // a second
)

var (
	errTooManyCommands = fmt.Errorf("%w: 1,024 commands are waiting for the authority, which takes 120 a second",
		transport.ErrBusy)
	errCommandFlood = errors.New("it has more commands waiting than a client keeps")
)

// outbox is a client's commands that have no receipt.
type outbox struct {
	last    uint64 // the newest one's number
	kept    []keptCommand
	spare   [][]byte
	dropped int // since the last view
}

type keptCommand struct {
	number  uint64
	level   levelHash
	lasting bool
	message []byte
}

// start sends the commands that a seat lacks. What was sent from another seat may have been taken there.
func (o *outbox) start(conn *transport.Conn, s start, sameSeat bool) {
	before := len(o.kept)
	o.kept = slices.DeleteFunc(o.kept, func(c keptCommand) bool {
		return !sameSeat || c.number > s.commands && c.level != s.hash && !c.lasting
	})
	o.last, o.dropped = max(o.last, s.commands), o.dropped+before-len(o.kept)+s.droppedCommands
	for _, c := range o.kept {
		if c.number > s.commands {
			_ = conn.Send(controlChannel, c.message) // it fails only if the connection has ended
		}
	}
}

func (o *outbox) release(upTo uint64) {
	n := 0
	for ; n < len(o.kept) && o.kept[n].number <= upTo; n++ {
		o.spare = append(o.spare, o.kept[n].message[:0])
	}
	o.kept = slices.Delete(o.kept, 0, n)
}

func (c *Client[W, I]) sendCommand(s *stream, values []int64) error {
	o, w := &c.outbox, &c.writer
	if err := c.Err(); err != nil {
		return err
	}
	if len(o.kept) == maxKept {
		return errTooManyCommands
	}
	w.Reset()
	w.Bits(kindCommand, 8)
	w.Uvarint(o.last+1, orderReceipt)
	w.Uvarint(uint64(s.number), 0)
	events.WriteRow(w, s.Forms[schema.Owner], 0, values)
	level := c.viewed.level.hash
	if c.session != nil && level != c.session.hash && !s.lasting {
		o.dropped++ // it answers the last view of an earlier level
		return nil
	}
	if c.session != nil && c.link.Err() == nil {
		if err := c.link.Conn().Send(controlChannel, w.Bytes()); err != nil {
			return err
		}
	}
	o.last++
	var message []byte
	if n := len(o.spare) - 1; n >= 0 {
		message, o.spare = o.spare[n], o.spare[:n]
	}
	o.kept = append(o.kept, keptCommand{o.last, level, s.lasting, append(message, w.Bytes()...)})
	return nil
}

// commandQueue is a seat's commands that have come, and wait for a tick.
type commandQueue struct {
	waiting  []waitingCommand
	values   []int64 // their rows, end to end
	level    uint64  // the serial of their level
	received uint64  // the newest one's number
	rate     allowance
	dropped  int // that were taken, in the tick in which the level changed
}

type waitingCommand struct {
	number uint64
	stream int
}

// syncCommands forgets a seat's waiting commands if the level has changed. Its client sends again those that last.
func (a *Authority[W, I]) syncCommands(s *seat[I]) {
	q := &s.queue
	if q.level != a.world.level.serial {
		q.waiting, q.values, q.level, q.received = q.waiting[:0], q.values[:0], a.world.level.serial, 0
	}
	q.received = max(q.received, s.commands)
}

func (a *Authority[W, I]) hearCommand(p *peer, r *bitpack.Reader) error {
	w := a.world
	number, which := r.Uvarint(orderReceipt), r.Count(0, len(w.commands)-1)
	if number > maxCommandNumber {
		r.Fail(errors.New("a command's number is out of range"))
	}
	if r.Err() != nil {
		return r.Err()
	}
	s, seat := w.commands[which], a.seatOf(p.id)
	events.ReadRow(r, s.Forms[schema.Owner], 0, w.values)
	if r.Err() != nil || seat == nil || p.stage != playing || p.level.serial != w.level.serial {
		return r.Err()
	}
	switch q := &seat.queue; {
	case number <= q.received:
	case len(q.waiting) == 2*maxKept: // a page that was reloaded may have left as many
		return errCommandFlood
	default:
		q.waiting, q.received = append(q.waiting, waitingCommand{number, which}), number
		q.values = append(q.values, w.values[:len(s.Columns)]...)
	}
	return nil
}

// takeCommands gives the tick as many of each seat's commands as its rate allows.
func (a *Authority[W, I]) takeCommands() {
	now := time.Time{}.Add(a.world.clock)
	for i := range a.seats {
		seat, q := &a.seats[i], &a.seats[i].queue
		if len(q.waiting) == 0 {
			continue
		}
		a.syncCommands(seat)
		taken, used := 0, 0
		for ; taken < len(q.waiting) && q.rate.take(now, 1, commandRate, commandBurst); taken++ {
			s := a.world.commands[q.waiting[taken].stream]
			s.Unpack(s.add(seat.id).data, q.values[used:])
			seat.commands, used = q.waiting[taken].number, used+len(s.Columns)
		}
		q.waiting, q.values = slices.Delete(q.waiting, 0, taken), slices.Delete(q.values, 0, used)
	}
}

// endCommands ends a tick's commands, and counts those that a change of level kept from the rules.
func (a *Authority[W, I]) endCommands() {
	for _, s := range a.world.commands {
		for i := range s.items {
			it := &s.items[i]
			if seat := a.seatOf(it.from); seat != nil && s.isStale(it) && !it.read {
				seat.queue.dropped++
			}
		}
	}
	empty(a.world.commands)
}

// A receipt is for the commands that a seat had taken by a tick. It is due once that tick would outlive the host.
type receipt struct {
	number uint64
	tick   Tick // 0 once it has been sent
}

func (a *Authority[W, I]) sendReceipts(held Tick) {
	for _, p := range a.peers {
		s, r := a.seatOf(p.id), &p.receipt
		if s == nil || p.stage != playing {
			continue
		}
		if w := &a.writer; r.tick != 0 && r.tick <= held {
			w.Reset()
			w.Bits(kindReceipt, 8)
			w.Uvarint(r.number, orderReceipt)
			p.send(w.Bytes())
			r.tick = 0
		}
		if r.tick == 0 && s.commands > r.number {
			*r = receipt{s.commands, a.tick}
		}
	}
}
