package transport

import "crypto/subtle"

// A parity frame carries two small segments in the space of the larger. A receiver that has either gets the other.
//
//	for each segment: its channel (1), label (3) and size (1)
//	the exclusive or of their data, the shorter padded with zeros
const (
	maxSmall     = 128 // bytes in a segment that is worth repeating
	memberSize   = 1 + labelSize + 1
	parityHeader = 2 * memberSize
)

// paritySize returns the length of the frame whose contents start here.
func paritySize(b []byte) int {
	if len(b) < parityHeader {
		return parityHeader
	}
	return parityHeader + int(max(b[memberSize-1], b[parityHeader-1]))
}

func (d *packetBuilder) addParity(a, b piece) {
	if len(a.data) < len(b.data) {
		a, b = b, a
	}
	d.buf, d.last = append(d.buf, frameParity), 0
	for _, p := range [...]piece{a, b} {
		d.buf = append(p.label.append(append(d.buf, byte(p.channel))), byte(len(p.data)))
	}
	d.buf = append(d.buf, a.data...)
	sum := d.buf[len(d.buf)-len(a.data):]
	subtle.XORBytes(sum, sum, b.data)
}

// smallSegments is the last few that arrived. A connection has none until its peer first sends parity.
type smallSegments struct {
	kept [32]smallSegment
	next uint8
}

type smallSegment struct {
	member [memberSize]byte // as a parity frame names it
	data   [maxSmall]byte   // padded with zeros
}

func (s *smallSegments) remember(p piece) {
	if s == nil {
		return
	}
	if p.label%(labelNumbers/4) == 0 {
		*s = smallSegments{} // before an old label can come round again
	}
	if len(p.data) > maxSmall {
		return
	}
	var seg smallSegment
	seg.member[0], seg.member[memberSize-1] = byte(p.channel), byte(len(p.data))
	p.label.append(seg.member[:1])
	copy(seg.data[:], p.data)
	if s.find(seg.member[:]) == nil {
		s.kept[int(s.next)%len(s.kept)] = seg
		s.next++
	}
}

func (s *smallSegments) find(member []byte) *smallSegment {
	for i := range s.kept {
		if s.kept[i].member == [memberSize]byte(member) {
			return &s.kept[i]
		}
	}
	return nil
}

// solve returns the segment that a parity frame supplies, if exactly one of its two is at hand. It overwrites the
// frame.
func (s *smallSegments) solve(frame []byte) (p piece, solved bool, err error) {
	have, lack, sum := frame[:memberSize], frame[memberSize:parityHeader], frame[parityHeader:]
	for _, ch := range [...]Channel{Channel(have[0]), Channel(lack[0])} {
		if !ch.valid() || !ch.inSegments() || len(sum) > maxSmall {
			return piece{}, false, errFrame
		}
	}
	known, other := s.find(have), s.find(lack)
	if known == nil {
		known, other, lack = other, nil, have
	}
	if known == nil || other != nil {
		return piece{}, false, nil
	}
	subtle.XORBytes(sum, sum, known.data[:])
	return piece{Channel(lack[0]), parseLabel(lack[1:]), sum[:lack[memberSize-1]]}, true, nil
}
