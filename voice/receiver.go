package voice

import (
	"cmp"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
)

// muteRetry is the least time between two requests to withhold the same speaker.
const muteRetry = 200 * time.Millisecond

// Frame is a piece of one speaker's sound.
type Frame struct {
	From riposte.PlayerID
	// Data is an Opus packet for that speaker's own decoder, valid only during the call. Another player wrote it, so the
	// decoder may refuse it.
	Data []byte
	// Filler is set if Data only asks the decoder to continue the sound, over a loss or while the buffer grows.
	Filler bool
	// Wait is how long from now the frame should begin, and Length how long it lasts. Within an utterance, each frame
	// begins where the last one ends. Wait is negative by as much as the call to Listen was late.
	Wait, Length time.Duration
}

// A receiver is what a client has heard.
type receiver struct {
	speakers []*speaker                         // at most maxSpeakers
	muted    map[riposte.PlayerID]time.Duration // when the authority was last asked to withhold each
	tap      func(riposte.PlayerID, []byte)
	signal   []byte
}

type speaker struct {
	id      riposte.PlayerID
	heard   time.Duration
	arrived arrivals
	playout playout
}

// Listen hands play the frames that are ready, each speaker's in order, from behind a jitter buffer. Call it on a
// view's world about every 10 ms, or in every frame, and add a constant to each Wait that covers that interval and the
// decoding.
func (c *Chat) Listen(play func(Frame)) {
	now := c.line.Now()
	for _, s := range c.receiver.Get().speakers {
		for f, ok := s.playout.next(now); ok; f, ok = s.playout.next(now) {
			f.From = s.id
			play(f)
		}
	}
}

// Tap takes the place of Listen, for a client that passes speech on, such as a gateway. From now on f is lent each
// frame once, as it arrives, which may be out of order. A nil f ends that.
func (c *Chat) Tap(f func(from riposte.PlayerID, frame []byte)) { c.receiver.Get().tap = f }

// Speaking reports whether this client has been sent another player's speech in the last 300 ms, and has not muted
// them.
func (c *Chat) Speaking(id riposte.PlayerID) bool {
	e := c.receiver.Get()
	i := e.find(id)
	return i >= 0 && c.line.Now()-e.speakers[i].heard < hangover
}

// Mute silences a player for this client at once, or lets them be heard again within a second. A muted player is not
// told, and takes up none of Config.MaxSpeakers.
func (c *Chat) Mute(id riposte.PlayerID, muted bool) {
	switch e := c.receiver.Get(); {
	case !muted:
		delete(e.muted, id)
	case !c.Muted(id):
		if e.muted == nil {
			e.muted = map[riposte.PlayerID]time.Duration{}
		}
		e.muted[id] = 0
		if i := e.find(id); i >= 0 {
			*e.speakers[i] = speaker{id: id, heard: -hangover}
		}
	}
}

// Muted reports whether this client has muted a player.
func (c *Chat) Muted(id riposte.PlayerID) bool {
	_, muted := c.receiver.Get().muted[id]
	return muted
}

// receive times a signal by when it is handled and not by when it came, so that the buffer also covers a slow frame
// loop.
func (c *Chat) receive(signal riposte.Signal) {
	e, now := c.receiver.Get(), c.line.Now()
	said, ok := parseSpeech(signal.Data)
	asked, muted := e.muted[signal.From]
	switch {
	case ok && !muted:
		e.speaker(signal.From).receive(now, said, e.tap)
	case muted && now-asked >= muteRetry:
		e.muted[signal.From], e.signal = now, appendMute(e.signal[:0], signal.From)
		_ = c.line.Send(e.signal) // the next frame asks again
	}
}

func (e *receiver) find(id riposte.PlayerID) int {
	return slices.IndexFunc(e.speakers, func(s *speaker) bool { return s.id == id })
}

// speaker makes room for a new one, if it must, by forgetting whoever has been silent longest.
func (e *receiver) speaker(id riposte.PlayerID) *speaker {
	if i := e.find(id); i >= 0 {
		return e.speakers[i]
	}
	if len(e.speakers) < maxSpeakers {
		e.speakers = append(e.speakers, &speaker{id: id})
		return e.speakers[len(e.speakers)-1]
	}
	s := slices.MinFunc(e.speakers, func(a, b *speaker) int { return cmp.Compare(a.heard, b.heard) })
	*s = speaker{id: id}
	return s
}

func (s *speaker) receive(now time.Duration, said speech, tap func(riposte.PlayerID, []byte)) {
	s.heard = now
	stamp, sameClock := s.arrived.unwrap(now, said.stamp)
	if !sameClock {
		s.playout.restart(stamp - maxLength)
	}
	if len(said.copy) > 0 {
		s.take(now, stamp-length(said.copy), said.copy, tap)
	}
	s.take(now, stamp, said.frame, tap)
}

func (s *speaker) take(now, stamp time.Duration, frame []byte, tap func(riposte.PlayerID, []byte)) {
	switch {
	case !s.arrived.add(now, stamp):
	case tap != nil:
		tap(s.id, frame)
	default:
		s.playout.target = s.arrived.target(now)
		s.playout.put(now, stamp, frame)
	}
}
