package transport

import (
	"math"
	"slices"
)

const (
	// segmentSize leaves room in a packet for the longest acknowledgement.
	segmentSize = 1024
	// segmentWindow is how far a channel may run ahead of its oldest unacknowledged segment.
	segmentWindow = 2048
	// spareSegments is the room for other messages beside one of the largest size.
	spareSegments = 2048
	// Each channel can always queue this many of them, however backed up the others are.
	reservedSegments = 16
)

func segmentsIn(size int) int { return max(1, (size+segmentSize-1)/segmentSize) }

// segmentQuota is the most segments that unfinished messages may have, on all channels together. Since the sender
// keeps to it, the receiver has room for whatever has been started, and channels cannot deadlock over memory.
func segmentQuota(maxMessage int) int { return segmentsIn(maxMessage) + spareSegments }

type segment struct {
	position uint64 // in the channel's byte queue
	label    label
	size     uint16
	acked    bool
}

// segmentRef names a segment by its lane and its number in that lane.
type segmentRef uint64

func makeSegmentRef(l lane, number uint64) segmentRef { return segmentRef(number*lanes + uint64(l)) }
func (r segmentRef) lane() lane                       { return lane(r % lanes) }
func (r segmentRef) number() uint64                   { return uint64(r / lanes) }

type sendChannel struct {
	segments ring[segment] // from the oldest that is unacknowledged
	lost     ring[segmentRef]
	bytes    byteQueue
	unsent   uint64 // the first segment that has never been sent
	boundary uint64 // the first segment of the oldest unfinished message

	queued, acknowledged uint64 // bytes
}

func (ch *sendChannel) ready() bool {
	return ch.unsent < min(ch.segments.tail, ch.segments.head+segmentWindow)
}

// sender cuts reliable messages into segments, and keeps each until it is acknowledged.
type sender struct {
	unfinished int                  // segments of messages that are not wholly acknowledged
	total      uint64               // segments ever queued
	maxMessage int                  // the peer's limit
	channels   *[lanes]*sendChannel // made on first use
	turns      []lane               // those in use, from the one that was served longest ago
}

func (s *sender) add(l lane, data []byte) error {
	if s.channels == nil {
		s.channels = new([lanes]*sendChannel)
	}
	if s.channels[l] == nil {
		s.channels[l], s.turns = new(sendChannel), append(s.turns, l)
	}
	ch, count, quota := s.channels[l], segmentsIn(len(data)), segmentQuota(s.maxMessage)
	if int(ch.segments.tail-ch.boundary)+count > reservedSegments {
		quota -= lanes * reservedSegments
	}
	if s.unfinished+count > quota {
		return ErrBusy
	}
	position := ch.bytes.push(data)
	for i := range count {
		offset := i * segmentSize
		seg := segment{position + uint64(offset), label(ch.segments.tail % labelNumbers), 0, false}
		seg.size = uint16(min(segmentSize, len(data)-offset))
		if i == 0 {
			seg.label |= labelFirst
		}
		if i == count-1 {
			seg.label |= labelLast
		}
		ch.segments.push(seg)
	}
	s.unfinished += count
	s.total += uint64(count)
	ch.queued += uint64(len(data))
	return nil
}

// unacked returns a segment, or nil once it has been acknowledged.
func (s *sender) unacked(ref segmentRef) *segment {
	segments := &s.channels[ref.lane()].segments
	if ref.number() < segments.head || segments.at(ref.number()).acked {
		return nil
	}
	return segments.at(ref.number())
}

// piece returns an unacknowledged segment's contents.
func (s *sender) piece(ref segmentRef) piece {
	seg := s.unacked(ref)
	return piece{ref.lane().channel(), seg.label, s.channels[ref.lane()].bytes.at(seg.position, int(seg.size))}
}

// next returns the segment to send: one of the highest priority; of those, a lost one, or else each channel's in turn.
func (s *sender) next(priority *priorities) (best segmentRef, _ bool) {
	if s.unfinished == 0 {
		return 0, false
	}
	top := math.MinInt
	for _, l := range s.turns {
		ch, rank := s.channels[l], 2*int(priority.of(l.channel()))
		for ch.lost.len() > 0 && s.unacked(*ch.lost.front()) == nil {
			ch.lost.pop()
		}
		if ch.lost.len() > 0 && rank+1 > top {
			best, top = *ch.lost.front(), rank+1
		} else if ch.ready() && rank > top {
			best, top = makeSegmentRef(l, ch.unsent), rank
		}
	}
	return best, top != math.MinInt
}

// advance moves past the segment that next returned, and reports whether it was new rather than lost.
func (s *sender) advance(ref segmentRef) bool {
	ch := s.channels[ref.lane()]
	if ref.number() != ch.unsent {
		ch.lost.pop()
		return false
	}
	ch.unsent++
	i := slices.Index(s.turns, ref.lane())
	s.turns = append(slices.Delete(s.turns, i, i+1), ref.lane())
	return true
}

func (s *sender) resend(ref segmentRef) {
	if s.unacked(ref) != nil {
		s.channels[ref.lane()].lost.push(ref)
	}
}

func (s *sender) acknowledge(ref segmentRef) {
	seg := s.unacked(ref)
	if seg == nil {
		return
	}
	seg.acked = true
	ch := s.channels[ref.lane()]
	for ch.segments.len() > 0 && ch.segments.front().acked {
		done := ch.segments.pop()
		ch.bytes.pop(int(done.size))
		ch.acknowledged += uint64(done.size)
		if done.label&labelLast != 0 {
			s.unfinished -= int(ch.segments.head - ch.boundary)
			ch.boundary = ch.segments.head
		}
	}
}

func (s *sender) discard() {
	for _, l := range s.turns {
		ch := s.channels[l]
		*ch = sendChannel{queued: ch.queued, acknowledged: ch.acknowledged}
	}
	s.unfinished = 0
}
