package client

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/internal/engine/protocol"
	"github.com/riposte-net/riposte/internal/engine/world"
)

// levels is those that a client has, and the one that it was last offered. What it has of that outlasts the connection.
type levels struct {
	open []world.LevelData // the latest few

	serial uint64
	hash   world.LevelHash
	size   int
	data   []byte
	wanted bool // on this connection
}

const keptLevels = 4

func (l *levels) find(hash world.LevelHash) (world.LevelData, bool) {
	for _, level := range l.open {
		if level.Hash == hash {
			return level, true
		}
	}
	return world.LevelData{}, false
}

func (c *Client) readOffer(r *bitpack.Reader) error {
	l := &c.levels
	serial, hash, size := protocol.ReadSerial(r), protocol.ReadHash(r), protocol.ReadSize(r)
	if r.Err() != nil {
		return r.Err()
	}
	if c.session != nil {
		c.snapshotAt = time.Time{} // loading is no gap in play
	}
	c.endSession(events.LevelOver)
	if hash != l.hash || len(l.data) > size {
		l.data = nil
	}
	l.serial, l.hash, l.size, l.wanted = serial, hash, size, false
	if _, ok := l.find(hash); ok {
		return c.answerOffer(protocol.KindReady)
	}
	if len(l.data) == size {
		return c.openLevel()
	}
	l.wanted = true
	return c.answerOffer(protocol.KindWant)
}

func (c *Client) answerOffer(kind uint64) error {
	protocol.BeginLevel(&c.writer, kind, c.levels.serial)
	if kind == protocol.KindWant {
		protocol.WriteSize(&c.writer, len(c.levels.data))
	}
	return c.answer(c.writer.Bytes())
}

func (c *Client) readPiece(r *bitpack.Reader, message []byte) error {
	l := &c.levels
	if serial := protocol.ReadSerial(r); r.Err() != nil || serial != l.serial || !l.wanted {
		return r.Err()
	}
	l.data = append(l.data, message[len(message)-r.Left()/8:]...)
	if len(l.data) < l.size {
		return nil
	}
	return c.openLevel()
}

func (c *Client) openLevel() error {
	l, data := &c.levels, c.levels.data
	l.data, l.wanted = nil, false
	if sha256.Sum256(data) != l.hash || c.Viewed.Level.Parse == nil {
		return errors.New("a level is not the one that was offered")
	}
	level, err := c.Viewed.Level.Open(data)
	if err != nil {
		return fmt.Errorf("opening the level: %w", err)
	}
	l.open = append(l.open[max(len(l.open)+1-keptLevels, 0):], level)
	return c.answerOffer(protocol.KindReady)
}
