package transport

// A frame opens with one byte. If its top bit is set, the frame holds a message or a segment of one:
//
//	1 bit    1
//	1 bit    set if a length follows; the last frame of a packet needs none
//	6 bits   channel: mode (2), index (4)
//	2 bytes  length of the rest, if present
//	3 bytes  in the reliable modes, the segment's label
//	         data
const (
	framePing      = 0x01 // asks for an acknowledgement
	frameOlderAcks = 0x02 // a count and that many bytes of ack bits; only as the first frame
	frameClose     = 0x03 // a closeFrame, to the end of the packet
	frameEcho      = 0x04 // the answer to a path's challenge; see path.go
	frameParity    = 0x05 // two small segments in the space of one; see parity.go
	frameMessage   = 0x80
	frameHasLength = 0x40

	messageHeader = 3
	labelSize     = 3
)

// A label says where a segment belongs: whether it ends a message, whether it starts one, and its number's low bits.
type label uint32

const (
	labelLast    label = 1 << 23
	labelFirst   label = 1 << 22
	labelNumbers       = 1 << 22
)

func (l label) append(b []byte) []byte { return be.AppendUint16(append(b, byte(l>>16)), uint16(l)) }
func parseLabel(b []byte) label        { return label(b[0])<<16 | label(be.Uint16(b[1:])) }

// A piece is a segment as it travels.
type piece struct {
	channel Channel
	label   label
	data    []byte
}

type frame struct {
	kind    byte // frameMessage, or the first byte of any other
	channel Channel
	data    []byte
}

// parseFrame splits the first frame off frames, which is not empty.
func parseFrame(frames []byte) (f frame, rest []byte, ok bool) {
	f.kind, rest = frames[0], frames[1:]
	size := len(rest)
	switch {
	case f.kind&frameMessage != 0:
		if f.kind&frameHasLength != 0 {
			if len(rest) < 2 {
				return frame{}, nil, false
			}
			size, rest = int(be.Uint16(rest)), rest[2:]
		}
		f.kind, f.channel = frameMessage, Channel(f.kind)%channelCount
	case f.kind == framePing:
		size = 0
	case f.kind == frameEcho:
		size = challengeSize
	case f.kind == frameParity:
		size = paritySize(rest)
	case f.kind != frameClose:
		return frame{}, nil, false
	}
	if size > len(rest) {
		return frame{}, nil, false
	}
	f.data = rest[:size]
	return f, rest[size:], true
}

func hasSegment(frames []byte) bool {
	for len(frames) > 0 {
		var f frame
		f, frames, _ = parseFrame(frames)
		if f.channel.inSegments() || f.kind == frameParity {
			return true
		}
	}
	return false
}

// packetBuilder is a packet that is being written.
type packetBuilder struct {
	buf  []byte
	last int // where the final frame starts if it is a message frame, or 0
}

// fits reports whether there is room for a message frame with this much after its header.
func (d *packetBuilder) fits(size int) bool {
	return len(d.buf)+messageHeader+size+tagSize <= MaxPacket
}

func (d *packetBuilder) addOlderAcks(bits []byte) {
	if len(bits) > 0 {
		d.buf = append(append(d.buf, frameOlderAcks, byte(len(bits))), bits...)
	}
}

func (d *packetBuilder) beginMessage(ch Channel, size int) {
	d.last = len(d.buf)
	d.buf = be.AppendUint16(append(d.buf, frameMessage|frameHasLength|byte(ch)), uint16(size))
}

func (d *packetBuilder) addMessage(ch Channel, data []byte) {
	d.beginMessage(ch, len(data))
	d.buf = append(d.buf, data...)
}

func (d *packetBuilder) addSegment(p piece) {
	d.beginMessage(p.channel, labelSize+len(p.data))
	d.buf = append(p.label.append(d.buf), p.data...)
}

// finish drops the length of a final message frame.
func (d *packetBuilder) finish() []byte {
	if d.last == 0 {
		return d.buf
	}
	d.buf[d.last] &^= frameHasLength
	return append(d.buf[:d.last+1], d.buf[d.last+messageHeader:]...)
}
