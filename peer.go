package riposte

import (
	"cmp"
	"errors"
	"time"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/transport"
)

// A peer is the authority's end of one client's connection.
type peer struct {
	conn *transport.Conn
	visitor
	id PlayerID // 0 until it has a seat

	stage      stage
	since      Tick    // when it was last offered a level
	level      levelID // that one
	downloaded int     // how many of its bytes the client has, or has been sent

	stream     *replica.Sender // while it is playing
	snapshots  int64           // how many it was sent in earlier streams
	servedAt   Tick
	isDue      bool // this snapshot
	budget     int  // for it
	inputs     *input.Inbox
	eventBytes int // that followed the last snapshot

	signals   []allowance // by line
	signalled int         // the bytes of signals that it was sent since the last snapshot

	asked       bool // to report its corrections
	corrections allowance

	heard   time.Time
	legacy  *legacy // nil unless it is a successor
	receipt receipt

	ended      bool // and all that it sent has been read
	kicked     string
	superseded bool
}

type stage uint8

const (
	connected stage = iota
	offered
	downloading
	ready
	playing
)

const maxCommandBytes = replica.MaxRowBits/8 + 16

var errUnknownMessage = errors.New("a message is of an unknown kind")

// send queues a message that the client cannot do without.
func (p *peer) send(message []byte) {
	if err := p.conn.Send(controlChannel, message); err != nil && p.conn.Err() == nil {
		p.kick("the connection is too slow for the match")
	}
}

func (p *peer) kick(reason string) {
	if p.conn.Err() == nil {
		p.kicked = cmp.Or(reason, "no reason given")
		p.conn.Close("kicked: " + p.kicked)
	}
}

// listen acts on what a client has sent.
func (a *Authority[W, I]) listen(p *peer, now time.Time) {
	for m, ok := p.conn.Receive(); ok && p.kicked == ""; m, ok = p.conn.Receive() {
		p.heard = now
		if err := a.hear(p, m, now); err != nil {
			p.kick("the client misbehaved: " + err.Error())
		}
	}
	p.ended = p.conn.Err() != nil
}

func (a *Authority[W, I]) hear(p *peer, m transport.Message, now time.Time) error {
	r := &a.reader
	r.Reset(m.Data)
	if m.Channel == stateChannel {
		if p.stream != nil {
			p.stream.ReadAck(r)
			p.inputs.Read(r, a.moment(m.At))
		}
		return r.Err()
	}
	if m.Channel == signalChannel {
		return a.hearSignal(p, m)
	}
	if m.Channel == correctionChannel {
		return a.hearCorrection(p, now)
	}
	switch kind := r.Bits(8); kind {
	case kindWant, kindReady:
		return p.hearOfLevel(kind, r)
	case kindModel:
		if p.stream != nil {
			p.stream.Confirm()
		}
		return nil
	case kindCommand:
		return a.hearCommand(p, r)
	case kindEvents:
		if s := a.seatOf(p.id); s != nil && s.peer == p && p.inputs != nil {
			s.events.Receipt(r.Uvarint(orderReceipt))
		}
		return r.Err()
	default:
		return errUnknownMessage
	}
}
