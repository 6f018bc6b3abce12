package voice

import (
	"errors"
	"fmt"
	"time"
)

// pause is how overdue a frame must be to begin a new utterance. Until then frames are stamped end to end, however
// unevenly they are handed in.
const pause = 120 * time.Millisecond

// A sender is what a client remembers of its own speech.
type sender struct {
	next         time.Duration // the stamp of a frame that follows on
	last, signal []byte
}

// Say sends one Opus packet from the player whose view this world is. Call it as each is encoded, and not at all during
// silence. The bytes are copied, and reach the listeners unchanged whether or not they are Opus.
func (c *Chat) Say(frame []byte) error {
	switch {
	case c.line.OnAuthority():
		return errors.New("voice: only a client can speak, not the authority or its bots")
	case len(frame) == 0 || len(frame) > MaxFrame:
		return fmt.Errorf("voice: a frame must be 1 to %d bytes, not %d", MaxFrame, len(frame))
	}
	return c.line.Send(c.sender.Get().pack(c.line.Now(), frame))
}

func (m *sender) pack(now time.Duration, frame []byte) []byte {
	if now-m.next > pause {
		m.next, m.last = now.Truncate(stampStep), m.last[:0]
	}
	s := speech{stamp: uint16(m.next / stampStep), frame: frame}
	if len(m.last) <= maxCopy && len(m.last)+len(frame) <= MaxFrame {
		s.copy = m.last
	}
	m.signal = s.append(m.signal[:0])
	m.next, m.last = m.next+length(frame), append(m.last[:0], frame...)
	return m.signal
}
