package riposte

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/engine/events"
)

// Each message about a level has, after its kind, 32 bits that count the authority's changes of level, and then:
//
//	offer   the level's hash, and a varint of its size
//	want    a varint of how many of its bytes the client has
//	piece   the next bytes
//	ready   nothing
//
// Pieces have a channel of their own, and only a few are queued at a time. A download so takes little memory, and holds
// up neither the next offer nor the next level.
const (
	pieceSize, maxQueued = 16 << 10, 256 << 10
	// How long a client may hold a place without answering an offer, and without playing.
	maxAnswer, maxLoading = 30 * time.Second, 2 * time.Minute
)

func beginLevelMessage(w *bitpack.Writer, kind, serial uint64) {
	w.Reset()
	w.Bits(kind, 8)
	w.Bits(serial, 32)
}

// offer ends a peer's stream of snapshots, and offers it the present level.
func (a *Authority[W, I]) offer(p *peer) {
	if p.stream != nil {
		p.snapshots, p.stream = p.stream.Number(), nil
	}
	l, w := &a.world.level, &a.writer
	p.stage, p.since, p.level = offered, a.tick, l.levelID
	beginLevelMessage(w, kindOffer, l.serial)
	w.String(string(l.hash[:]), len(l.hash))
	w.Uvarint(uint64(len(l.data)), 16)
	p.send(w.Bytes())
}

func (p *peer) hearOfLevel(kind uint64, r *bitpack.Reader) error {
	serial := r.Bits(32)
	switch {
	case r.Err() != nil || serial != p.level.serial: // an answer to an earlier offer
	case kind == kindWant && p.stage == offered:
		p.stage, p.downloaded = downloading, r.Count(16, maxLevel)
	case kind == kindReady && (p.stage == offered || p.stage == downloading):
		p.stage = ready
	}
	return r.Err()
}

func (a *Authority[W, I]) sendPieces(p *peer) {
	for l, w := &a.world.level, &a.writer; p.downloaded < len(l.data); {
		if progress := p.conn.Progress(levelChannel); progress.Queued-progress.Acknowledged >= maxQueued {
			return
		}
		piece := l.data[p.downloaded:min(p.downloaded+pieceSize, len(l.data))]
		beginLevelMessage(w, kindPiece, l.serial)
		a.piece = append(append(a.piece[:0], w.Bytes()...), piece...)
		if p.conn.Send(levelChannel, a.piece) != nil {
			return
		}
		p.downloaded += len(piece)
	}
}

// download is the level that a client was last offered. What it has of it outlasts the connection.
type download struct {
	serial uint64
	hash   levelHash
	size   int
	data   []byte
	wanted bool // on this connection
}

type openLevel struct {
	hash  levelHash
	data  []byte
	value any
}

const keptLevels = 4

func (c *Client[W, I]) hearOffer(r *bitpack.Reader) error {
	d := download{serial: r.Bits(32)}
	copy(d.hash[:], r.String(len(d.hash)))
	d.size = r.Count(16, maxLevel)
	if r.Err() != nil {
		return r.Err()
	}
	if c.session != nil {
		c.snapshotAt = time.Time{} // loading is no gap in play
	}
	c.endSession(events.LevelOver)
	if d.hash == c.download.hash && len(c.download.data) <= d.size {
		d.data = c.download.data
	}
	c.download = d
	if _, ok := c.level(d.hash); ok {
		return c.answerOffer(kindReady)
	}
	if len(d.data) == d.size {
		return c.openLevel()
	}
	c.download.wanted = true
	return c.answerOffer(kindWant)
}

func (c *Client[W, I]) level(hash levelHash) (openLevel, bool) {
	for _, l := range c.levels {
		if l.hash == hash {
			return l, true
		}
	}
	return openLevel{}, false
}

func (c *Client[W, I]) answerOffer(kind uint64) error {
	w := &c.writer
	beginLevelMessage(w, kind, c.download.serial)
	if kind == kindWant {
		w.Uvarint(uint64(len(c.download.data)), 16)
	}
	return c.answer(w.Bytes())
}

func (c *Client[W, I]) hearPiece(r *bitpack.Reader, message []byte) error {
	d := &c.download
	serial := r.Bits(32)
	if r.Err() != nil || serial != d.serial || !d.wanted {
		return r.Err()
	}
	d.data = append(d.data, message[len(message)-r.Left()/8:]...)
	if len(d.data) < d.size {
		return nil
	}
	return c.openLevel()
}

func (c *Client[W, I]) openLevel() error {
	l := openLevel{hash: c.download.hash, data: c.download.data}
	c.download.data, c.download.wanted = nil, false
	if sha256.Sum256(l.data) != l.hash || c.viewed.level.open == nil {
		return errors.New("a level is not the one that was offered")
	}
	var err error
	if l.value, err = c.viewed.level.open(l.data); err != nil {
		return fmt.Errorf("opening the level: %w", err)
	}
	c.levels = append(c.levels[max(len(c.levels)+1-keptLevels, 0):], l)
	return c.answerOffer(kindReady)
}
