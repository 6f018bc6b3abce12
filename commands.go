package riposte

import (
	"cmp"
	"errors"
	"slices"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/transport"
)

// A command is 8 bits of kindCommand, varints for its number and its stream, and the row.
//
// In a match that can migrate, a seat's commands are numbered from 1, and the seat remembers the last that it took,
// which checkpoints carry beside its effects. The client keeps each command until a receipt, 8 bits of kindReceipt and
// a number, says that the successors hold it, and sends those that it has kept over every new connection. Whichever
// checkpoint the match goes on from, it then takes just those that it lacks. In other matches the number is 0.
const (
	maxCommandNumber = 1<<40 - 1
	orderCommand     = 4
	// maxKept leaves room within commandBurst for a connection's other messages.
	maxKept = 224
)

// outbox is a client's commands that no checkpoint is known to hold.
type outbox struct {
	keeps   bool
	flowing bool   // the kept ones have been sent on this connection
	last    uint64 // the newest one's number
	kept    []keptCommand
}

type keptCommand struct {
	number  uint64
	message []byte
}

// start resumes the flow once the client has a seat. What it sent from another seat may have been taken there.
func (o *outbox) start(conn *transport.Conn, s start, sameSeat bool) {
	o.keeps, o.last = s.migrates, max(o.last, s.commands)
	if !sameSeat {
		o.kept = nil
	}
	for _, c := range o.kept {
		if !o.flowing && c.number > s.commands {
			_ = conn.Send(eventChannel, c.message) // it fails only if the connection has ended
		}
	}
	o.flowing = true
}

func (o *outbox) release(upTo uint64) {
	o.kept = slices.DeleteFunc(o.kept, func(c keptCommand) bool { return c.number <= upTo })
}

func (c *Client[W, I]) sendCommand(s *stream, values []int64) error {
	o, conn := &c.outbox, c.link.Conn()
	if !o.keeps {
		if conn == nil {
			return cmp.Or(c.Err(), errResuming)
		}
		return conn.Send(eventChannel, codeCommand(&c.writer, 0, s, values))
	}
	live := o.flowing && c.link.Err() == nil
	switch {
	case c.Err() != nil:
		return c.Err()
	case len(o.kept) == maxKept && !live:
		return errResuming
	}
	message := codeCommand(&c.writer, o.last+1, s, values)
	if live {
		if err := conn.Send(eventChannel, message); err != nil {
			return err
		}
	}
	o.last++
	o.kept = append(o.kept[max(len(o.kept)+1-maxKept, 0):], keptCommand{o.last, slices.Clone(message)})
	return nil
}

func codeCommand(w *bitpack.Writer, number uint64, s *stream, values []int64) []byte {
	w.Reset()
	w.Bits(kindCommand, 8)
	w.Uvarint(number, orderCommand)
	w.Uvarint(uint64(s.number), 0)
	writeRow(w, s.Forms[schema.Owner], 0, values)
	return w.Bytes()
}

func (a *Authority[W, I]) hearCommand(p *peer) error {
	w, r := a.world, &a.reader
	number, which := r.Uvarint(orderCommand), r.Count(0, len(w.commands)-1)
	if number > maxCommandNumber {
		r.Fail(errors.New("a command's number is out of range"))
	}
	if r.Err() != nil {
		return r.Err()
	}
	s, seat := w.commands[which], a.seatOf(p.id)
	readRow(r, s.Forms[schema.Owner], 0, w.values)
	if r.Err() == nil && seat != nil && (number == 0 || number > seat.commands) {
		seat.commands = max(seat.commands, number)
		s.Unpack(s.add(p.id).data, w.values)
	}
	return r.Err()
}

// A receipt is for the commands that a seat had taken by a tick. It is due once the successors hold that tick.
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
			w.Uvarint(r.number, orderCommand)
			p.send(w.Bytes())
			r.tick = 0
		}
		if r.tick == 0 && s.commands > r.number {
			*r = receipt{s.commands, a.tick}
		}
	}
}
