package transport

const (
	// segmentSize leaves room in a packet for the longest acknowledgement.
	segmentSize = 1024
	// segmentWindow is how far a channel may run ahead of its oldest unacknowledged segment.
	segmentWindow = 2048
	// spareSegments is the room for other messages beside one of the largest size.
	spareSegments = 2048
)

func segmentsIn(size int) int { return max(1, (size+segmentSize-1)/segmentSize) }

// segmentQuota is the most segments that unfinished messages may have, on all channels together. Since the sender
// keeps to it, the receiver has room for whatever has been started, and channels cannot deadlock over memory.
func segmentQuota(maxMessage int) int { return segmentsIn(maxMessage) + spareSegments }

type segment struct {
	position    uint64 // in the channel's byte queue
	size        uint16
	last, acked bool
}

// segmentRef names a segment by its channel's index and its number in that channel.
type segmentRef uint64

func makeSegmentRef(index uint8, number uint64) segmentRef {
	return segmentRef(number*Channels + uint64(index))
}
func (r segmentRef) index() uint8   { return uint8(r % Channels) }
func (r segmentRef) number() uint64 { return uint64(r / Channels) }

type sendChannel struct {
	segments ring[segment] // from the oldest that is unacknowledged
	bytes    byteQueue
	unsent   uint64 // the first segment that has never been sent
	boundary uint64 // the first segment of the oldest unfinished message
}

// sender cuts reliable messages into segments, and keeps each until it is acknowledged.
type sender struct {
	unfinished int    // segments of messages that are not wholly acknowledged
	total      uint64 // segments ever queued
	maxMessage int    // the peer's limit
	turn       uint8  // the channel to serve next
	lost       ring[segmentRef]
	channels   [Channels]*sendChannel // made on first use
}

func (s *sender) add(index uint8, data []byte) error {
	count := segmentsIn(len(data))
	if s.unfinished+count > segmentQuota(s.maxMessage) {
		return ErrBusy
	}
	if s.channels[index] == nil {
		s.channels[index] = new(sendChannel)
	}
	ch := s.channels[index]
	position := ch.bytes.push(data)
	for i := range count {
		offset := i * segmentSize
		size := min(segmentSize, len(data)-offset)
		ch.segments.push(segment{position: position + uint64(offset), size: uint16(size), last: i == count-1})
	}
	s.unfinished += count
	s.total += uint64(count)
	return nil
}

// unacked returns a segment, or nil once it has been acknowledged.
func (s *sender) unacked(ref segmentRef) *segment {
	segments := &s.channels[ref.index()].segments
	if ref.number() < segments.head || segments.at(ref.number()).acked {
		return nil
	}
	return segments.at(ref.number())
}

// next returns the segment to send: lost ones first, then new ones from each channel in turn.
func (s *sender) next() (segmentRef, bool) {
	if s.unfinished == 0 {
		return 0, false
	}
	for ; s.lost.len() > 0; s.lost.pop() {
		if ref := *s.lost.front(); s.unacked(ref) != nil {
			return ref, true
		}
	}
	for i := range uint8(Channels) {
		index := (s.turn + i) % Channels
		if ch := s.channels[index]; ch != nil && ch.unsent < min(ch.segments.tail, ch.segments.head+segmentWindow) {
			return makeSegmentRef(index, ch.unsent), true
		}
	}
	return 0, false
}

// write moves the segment that next returned into a packet, if it fits.
func (s *sender) write(d *draft, ref segmentRef) bool {
	ch, seg := s.channels[ref.index()], s.unacked(ref)
	if !d.fits(segmentHeader + int(seg.size)) {
		return false
	}
	d.addSegment(modeReliable|Channel(ref.index()), ref.number(), seg.last, ch.bytes.at(seg.position, int(seg.size)))
	if ref.number() == ch.unsent {
		ch.unsent++
		s.turn = ref.index() + 1
	} else {
		s.lost.pop()
	}
	return true
}

func (s *sender) resend(ref segmentRef) {
	if s.unacked(ref) != nil {
		s.lost.push(ref)
	}
}

func (s *sender) acknowledge(ref segmentRef) {
	seg := s.unacked(ref)
	if seg == nil {
		return
	}
	seg.acked = true
	ch := s.channels[ref.index()]
	for ch.segments.len() > 0 && ch.segments.front().acked {
		done := ch.segments.pop()
		ch.bytes.pop(int(done.size))
		if done.last {
			s.unfinished -= int(ch.segments.head - ch.boundary)
			ch.boundary = ch.segments.head
		}
	}
}
