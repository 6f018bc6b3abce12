package riposte

import (
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/transport"
)

var errNoSession = errors.New("a message came before play began")

// listen acts on what the authority has sent.
func (c *Client[W, I]) listen(now time.Time) {
	if c.origin.IsZero() {
		c.origin = now.Add(-time.Minute)
		c.heard = now
	}
	c.viewed.clock = now.Sub(c.origin)
	if c.Err() == nil {
		c.ranAt = now
	}
	conn := c.link.Conn()
	if conn == nil {
		return
	}
	if packets := conn.Stats().PacketsReceived; packets != c.packets {
		c.heard, c.packets = now, packets
	}
	for m, ok := conn.Receive(); ok && c.err == nil; m, ok = conn.Receive() {
		if err := c.hear(m); err != nil {
			c.err = fmt.Errorf("the server sent something unusable: %w", err)
			c.link.Close(c.err.Error())
		}
	}
	if err := c.link.Err(); err != nil && c.session != nil {
		why := events.Interrupted
		if closed, ok := errors.AsType[*transport.Closed](err); ok && closed.ByPeer && !c.orphaned() {
			why = events.MatchOver
		}
		c.endSession(why)
	}
}

func (c *Client[W, I]) hear(m transport.Message) error {
	r := &c.reader
	r.Reset(m.Data)
	if m.Channel == stateChannel {
		if c.session == nil {
			return nil
		}
		return c.session.readSnapshot(r, m.At)
	}
	if m.Channel == signalChannel {
		return c.hearSignal(m)
	}
	switch r.Bits(8) {
	case kindOffer:
		return c.hearOffer(r)
	case kindPiece:
		return c.hearPiece(r, m.Data)
	case kindStart:
		return c.hearStart(r)
	case kindModel:
		return c.hearModel(r)
	case kindEvents:
		return c.hearEvents(r)
	case kindCheckpoint:
		return c.hearCheckpoint(m)
	case kindReceipt:
		c.outbox.release(r.Uvarint(orderReceipt))
		return r.Err()
	case kindInquiry:
		c.asked = r.Bits(8) != 0
		return r.Err()
	default:
		return errUnknownMessage
	}
}

func (c *Client[W, I]) hearModel(r *bitpack.Reader) error {
	if c.session == nil {
		return errNoSession
	}
	if err := c.session.received.Adopt(r); err != nil {
		return err
	}
	return c.answer([]byte{kindModel})
}

func (c *Client[W, I]) answer(message []byte) error {
	if err := c.link.Conn().Send(controlChannel, message); c.link.Err() == nil {
		return err
	}
	return nil
}

func (c *Client[W, I]) hearStart(r *bitpack.Reader) error {
	s, err := parseStart(r)
	if err != nil {
		return err
	}
	level, known := c.level(s.hash)
	if !known || c.session != nil || s.player.Seat() >= c.rules.maxSeats {
		return errors.New("play was started on another level, or in no seat")
	}
	c.session = newSession(c, s, level)
	if len(c.ended) == 0 {
		c.session.attach()
	}
	c.grace, c.lostAt = s.grace, time.Time{}
	c.outbox.start(c.link.Conn(), s, s.player == c.hello.resumes)
	c.hello.resumes, c.hello.moved, c.hello.epoch = s.player, false, max(c.hello.epoch, s.epoch)
	c.dial.ServerKey = c.link.Conn().PeerKey()
	return nil
}
