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

	stage stage
	since Tick   // when it was last offered a level
	level uint64 // the serial of that level

	stream    *replica.Sender // while it is playing
	snapshots int64           // how many it was sent in earlier streams
	servedAt  Tick
	budget    int // of this snapshot
	inputs    *input.Inbox
	events    eventLog

	commands  allowance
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

const (
	commandBurst    = 256
	commandRate     = 120 // a second
	maxCommandBytes = replica.MaxRowBits/8 + 16
)

var (
	errUnknownMessage = errors.New("a message is of an unknown kind")
	errCommandFlood   = errors.New("it sent commands too fast")
)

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

func (p *peer) offer(l *level, now Tick) {
	if p.stream != nil {
		p.snapshots, p.stream = p.stream.Number(), nil
	}
	p.stage, p.since, p.level = offered, now, l.serial
	p.send(levelMessage(kindOffer, l.hash, nil))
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
	if !p.commands.take(now, 1, commandRate, commandBurst) {
		return errCommandFlood
	}
	switch kind := r.Bits(8); kind {
	case kindWant, kindReady:
		return p.hearOfLevel(kind, m.Data, &a.world.level)
	case kindModel:
		if p.stream != nil {
			p.stream.Confirm()
		}
		return nil
	case kindCommand:
		return a.hearCommand(p)
	default:
		return errUnknownMessage
	}
}

func (p *peer) hearOfLevel(kind uint64, message []byte, l *level) error {
	hash, _, err := parseLevelMessage(message)
	switch {
	case err != nil || hash != l.hash || p.level != l.serial: // an answer to an earlier offer
	case kind == kindWant && p.stage == offered:
		p.stage = downloading
		p.send(levelMessage(kindLevel, l.hash, l.data))
	case kind == kindReady && (p.stage == offered || p.stage == downloading):
		p.stage = ready
	}
	return err
}
