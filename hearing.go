package riposte

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/transport"
)

// listen acts on what the authority has sent.
func (c *Client[W, I]) listen(now time.Time) {
	if c.origin.IsZero() {
		c.origin = now.Add(-time.Minute)
		c.heard = now
	}
	c.viewed.clock = now.Sub(c.origin)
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
}

func (c *Client[W, I]) hear(m transport.Message) error {
	r := &c.reader
	r.Reset(m.Data)
	if m.Channel == stateChannel {
		if c.session == nil {
			return nil
		}
		return c.session.readSnapshot(r, c.clock(m.At))
	}
	if m.Channel == signalChannel {
		return c.hearSignal(m)
	}
	switch r.Bits(8) {
	case kindOffer:
		return c.hearOffer(m.Data)
	case kindLevel:
		return c.hearLevel(m.Data)
	case kindStart:
		return c.hearStart(m.Data)
	case kindModel:
		return c.hearModel(r)
	case kindEvents:
		if !c.blind {
			c.events.read(r, &c.viewed.world)
		}
		return r.Err()
	case kindCheckpoint:
		return c.hearCheckpoint(m)
	case kindReceipt:
		c.outbox.release(r.Uvarint(orderCommand))
		return r.Err()
	case kindInquiry:
		c.asked = r.Bits(8) != 0
		return r.Err()
	default:
		return errUnknownMessage
	}
}

func (c *Client[W, I]) hearOffer(message []byte) (err error) {
	c.offer, _, err = parseLevelMessage(message)
	if err != nil {
		return err
	}
	c.session = nil
	for _, l := range c.levels {
		if l.hash == c.offer {
			return c.use(l)
		}
	}
	return c.answer(levelMessage(kindWant, c.offer, nil))
}

func (c *Client[W, I]) hearLevel(message []byte) error {
	hash, data, err := parseLevelMessage(message)
	if err != nil {
		return err
	}
	if hash != c.offer || sha256.Sum256(data) != hash || c.viewed.level.open == nil {
		return errors.New("a level is not the one that was offered")
	}
	value, err := c.viewed.level.open(data)
	if err != nil {
		return fmt.Errorf("opening the level: %w", err)
	}
	l := openLevel{hash, slices.Clone(data), value}
	c.levels = append(c.levels[max(len(c.levels)+1-keptLevels, 0):], l)
	return c.use(l)
}

func (c *Client[W, I]) use(l openLevel) error {
	for _, level := range [...]*level{&c.viewed.level, &c.predicted.level} {
		level.hash, level.value = l.hash, l.value
	}
	return c.answer(levelMessage(kindReady, c.offer, nil))
}

func (c *Client[W, I]) hearModel(r *bitpack.Reader) error {
	if c.session == nil {
		return errors.New("a model came before play began")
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

func (c *Client[W, I]) hearStart(message []byte) error {
	s, err := parseStart(message)
	if err != nil {
		return err
	}
	if s.hash != c.viewed.level.hash || s.player.Seat() >= c.rules.maxSeats {
		return errors.New("play was started on another level, or in no seat")
	}
	c.session = newSession(c, s)
	c.grace, c.lostAt = s.grace, time.Time{}
	c.outbox.start(c.link.Conn(), s, s.player == c.hello.resumes)
	c.hello.resumes, c.hello.moved, c.hello.epoch = s.player, false, max(c.hello.epoch, s.epoch)
	c.dial.ServerKey = c.link.Conn().PeerKey()
	return nil
}
