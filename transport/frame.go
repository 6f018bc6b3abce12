package transport

// A frame opens with one byte. If its top bit is set, the frame holds a message or a segment of one:
//
//	1 bit    1
//	1 bit    set if a length follows; the last frame of a packet needs none
//	6 bits   channel: mode (2), index (4)
//	2 bytes  length of the rest, if present
//	3 bytes  on a reliable channel: a bit that marks a message's last segment, then the segment's number, low bits
//	         data
const (
	framePing      = 0x01 // asks for an acknowledgement
	frameOlderAcks = 0x02 // a count and that many bytes of ack bits; only as the first frame
	frameClose     = 0x03 // a farewell, to the end of the packet
	frameMessage   = 0x80
	frameHasLength = 0x40

	messageHeader = 3
	segmentHeader = 3
	lastSegment   = 1 << 23
)

type frame struct {
	kind    byte // framePing, frameClose or frameMessage
	channel Channel
	data    []byte
}

// parseFrame splits the first frame off frames, which is not empty.
func parseFrame(frames []byte) (f frame, rest []byte, ok bool) {
	first, rest := frames[0], frames[1:]
	switch {
	case first == framePing:
		return frame{kind: framePing}, rest, true
	case first == frameClose:
		return frame{kind: frameClose, data: rest}, nil, true
	case first&frameMessage == 0:
		return frame{}, nil, false
	}
	size := len(rest)
	if first&frameHasLength != 0 {
		if len(rest) < 2 || int(be.Uint16(rest)) > len(rest)-2 {
			return frame{}, nil, false
		}
		size, rest = int(be.Uint16(rest)), rest[2:]
	}
	return frame{frameMessage, Channel(first &^ (frameMessage | frameHasLength)), rest[:size]}, rest[size:], true
}

func hasSegment(frames []byte) bool {
	for len(frames) > 0 {
		var f frame
		if f, frames, _ = parseFrame(frames); f.channel.mode() == modeReliable {
			return true
		}
	}
	return false
}

// draft is a packet that is being written.
type draft struct {
	buf  []byte
	last int // where the latest message frame starts, or 0
}

// fits reports whether there is room for a message frame with this much after its header.
func (d *draft) fits(size int) bool { return len(d.buf)+messageHeader+size+tagSize <= MaxPacket }

func (d *draft) beginMessage(ch Channel, size int) {
	d.last = len(d.buf)
	d.buf = be.AppendUint16(append(d.buf, frameMessage|frameHasLength|byte(ch)), uint16(size))
}

func (d *draft) addMessage(ch Channel, data []byte) {
	d.beginMessage(ch, len(data))
	d.buf = append(d.buf, data...)
}

func (d *draft) addSegment(ch Channel, number uint64, last bool, data []byte) {
	d.beginMessage(ch, segmentHeader+len(data))
	word := uint32(number % lastSegment)
	if last {
		word |= lastSegment
	}
	d.buf = append(be.AppendUint16(append(d.buf, byte(word>>16)), uint16(word)), data...)
}

// finish drops the length of the final message frame. Nothing but message frames may follow a message frame.
func (d *draft) finish() []byte {
	if d.last == 0 {
		return d.buf
	}
	d.buf[d.last] &^= frameHasLength
	return append(d.buf[:d.last+1], d.buf[d.last+messageHeader:]...)
}
