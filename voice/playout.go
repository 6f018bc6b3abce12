package voice

import (
	"slices"
	"time"
)

const (
	// maxWait is the longest that a frame is held, and half of it the longest that the buffer grows to on purpose.
	maxWait   = 300 * time.Millisecond
	maxQueued = 32
	// maxFill is how much is made up before an utterance counts as over, and how late a frame may still be played.
	maxFill = 60 * time.Millisecond
	// A buffer that is too long, by a frame and the slack, skips a frame after each few that it plays.
	slack, playedPerSkip = 5 * time.Millisecond, 4
)

// A playout puts one speaker's frames in order and gives each its time. A frame leaves as soon as all before it have,
// however early that is, so that the sound card and not the caller's loop does the waiting.
//
// The delay is set freely at the start of an utterance. Within one it moves by whole frames: up by a filler, and down
// by a skip.
type playout struct {
	target time.Duration // what due less cursor should be
	queue  []queued      // by stamp
	spare  [][]byte

	playing bool
	cursor  time.Duration // the stamp that sounds next
	due     time.Duration // when it does
	filled  time.Duration // how far fillers have moved the cursor since the last real frame
	played  int           // frames since the last skip
	filler  [1]byte
}

type queued struct {
	at, stamp time.Duration
	data      []byte
}

// restart gives up what is queued, and takes stamps from a new clock.
func (p *playout) restart(earliest time.Duration) {
	for len(p.queue) > 0 {
		p.pop()
	}
	p.playing, p.cursor, p.filled = false, earliest, 0
}

func (p *playout) put(now, stamp time.Duration, frame []byte) {
	if len(p.queue) == maxQueued {
		p.pop()
	}
	var data []byte
	if n := len(p.spare) - 1; n >= 0 {
		data, p.spare = p.spare[n], p.spare[:n]
	}
	i := len(p.queue)
	for i > 0 && p.queue[i-1].stamp > stamp {
		i--
	}
	p.queue = slices.Insert(p.queue, i, queued{now, stamp, append(data[:0], frame...)})
}

// pop's data is valid until the next put.
func (p *playout) pop() queued {
	q := p.queue[0]
	p.queue, p.spare = slices.Delete(p.queue, 0, 1), append(p.spare, q.data)
	return q
}

// next returns the next frame, if it is ready or can be waited for no longer.
func (p *playout) next(now time.Duration) (Frame, bool) {
	for p.ready(now) {
		wait, excess := p.due-now, p.due-p.cursor-p.target
		switch inTurn := len(p.queue) > 0 && p.queue[0].stamp < p.cursor+length(p.queue[0].data)/2; {
		case !inTurn && wait > 0:
			return Frame{}, false
		case !inTurn:
			p.cursor, p.filled = p.cursor+length(p.filler[:]), p.filled+length(p.filler[:])
			return p.emit(now, p.filler[:], true), true
		case excess < -slack && wait < maxWait/2-slack:
			return p.emit(now, p.filler[:], true), true
		}
		q := p.pop()
		lasts := length(q.data)
		p.cursor, p.filled, p.filler[0] = q.stamp+lasts, 0, blank(q.data)
		if wait > maxWait || p.played >= playedPerSkip && min(excess, wait) > lasts+slack {
			p.played = 0
			continue
		}
		p.played++
		return p.emit(now, q.data, false), true
	}
	return Frame{}, false
}

// ready ends and begins utterances, drops the frames whose turn has passed, and reports whether one is under way.
func (p *playout) ready(now time.Duration) bool {
	if p.playing && (p.filled >= maxFill || now-p.due > maxFill) {
		p.playing, p.cursor, p.filled = false, p.cursor-p.filled, 0 // what was filled may only be held up
	}
	for len(p.queue) > 0 {
		if q := p.queue[0]; q.stamp+length(q.data)/2 > p.cursor && now-q.at <= maxWait+maxFill {
			break
		}
		p.pop()
	}
	if !p.playing && len(p.queue) > 0 {
		first := p.queue[0]
		p.playing, p.cursor, p.filler[0] = true, first.stamp, blank(first.data)
		p.due = max(p.due, now, min(first.stamp+p.target, now+maxWait/2))
	}
	return p.playing
}

func (p *playout) emit(now time.Duration, data []byte, filler bool) Frame {
	f := Frame{Data: data, Filler: filler, Wait: p.due - now, Length: length(data)}
	p.due += f.Length
	return f
}
