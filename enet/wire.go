package enet

// A datagram is a header and then commands. Numbers are big-endian, and sizes here are in bytes.
//
//	header    2: has time (1 bit), compressed (1), session (2), the receiver's id for the connection (12)
//	          2: the sender's clock in milliseconds, if it has time; acknowledgements echo it
//	command   1: wants acknowledgement (1 bit), unsequenced (1), unused (2), verb (4)
//	          1: channel, or 255 for the connection itself
//	          2: a reliable command's number on its channel; for an unreliable one, that of the last reliable one
//
// The rest depends on the verb:
//
//	acknowledge           number 2, time 2
//	connect               terms 40, code 4
//	verify                terms 40
//	disconnect            code 4
//	ping
//	reliable              length 2, data
//	unreliable            order 2, length 2, data
//	unsequenced           order 2, length 2, data
//	fragment, and         order 2, length 2, count 4, index 4, total 4, offset 4, data
//	unreliable fragment
//	bandwidth             incoming 4, outgoing 4
//	throttle              interval 4, acceleration 4, deceleration 4

import "encoding/binary"

var be = binary.BigEndian

const (
	headerSize  = 4
	minMTU      = 576
	maxDatagram = 4096
	maxChannels = 255
	control     = 255   // the channel of the connection itself
	noID        = 0xFFF // addresses a host that has not yet given an id

	hasTime      = 1 << 15
	isCompressed = 1 << 14
	sessionShift = 12

	wantsAck      = 1 << 7
	isUnsequenced = 1 << 6
)

type verb uint8

const (
	verbAck verb = iota + 1
	verbConnect
	verbVerify
	verbDisconnect
	verbPing
	verbReliable
	verbUnreliable
	verbFragment
	verbUnsequenced
	verbBandwidth
	verbThrottle
	verbUnreliableFragment
)

// fixedSize is the size of each verb's command without its data, or zero if there is no such verb.
var fixedSize = [16]int{
	verbAck: 8, verbConnect: 48, verbVerify: 44, verbDisconnect: 8, verbPing: 4, verbReliable: 6, verbUnreliable: 8,
	verbFragment: 24, verbUnsequenced: 8, verbBandwidth: 12, verbThrottle: 16, verbUnreliableFragment: 24,
}

type header struct {
	id                uint16
	session           uint8
	timed, compressed bool
	time              uint16
}

// A command has the fields of every verb, and uses those of its own.
type command struct {
	verb    verb
	flags   uint8
	channel uint8
	number  uint16
	// order is an unreliable message's place since the last reliable one, an unsequenced message's among all such, and
	// for a reliable fragment the number of the first.
	order                       uint16
	count, index, total, offset uint32
	time                        uint16
	code                        uint32
	terms                       terms
	data                        []byte
}

// terms are what a client proposes and a server settles. Bandwidth and throttle commands revise a part of them.
type terms struct {
	id                            uint16 // the sender's id for the connection
	clientSession, serverSession  uint8  // what each end expects in the headers that it receives
	mtu, window, channels         uint32
	incoming, outgoing            uint32 // the sender's bandwidth in bytes a second, or zero for no limit
	interval, speedsUp, slowsDown uint32 // libenet's throttle
	nonce                         uint32 // tells a repeated connect from a new one
}

// words lists the 32-bit fields in the order of the wire.
func (t *terms) words() [9]*uint32 {
	return [...]*uint32{
		&t.mtu, &t.window, &t.channels, &t.incoming, &t.outgoing, &t.interval, &t.speedsUp, &t.slowsDown, &t.nonce,
	}
}

func (h header) append(b []byte) []byte {
	return be.AppendUint16(be.AppendUint16(b, hasTime|uint16(h.session&3)<<sessionShift|h.id), h.time)
}

func parseHeader(b []byte) (h header, rest []byte, ok bool) {
	if len(b) < headerSize || len(b) > maxDatagram {
		return h, nil, false
	}
	word := be.Uint16(b)
	h = header{id: word & noID, session: uint8(word >> sessionShift & 3), compressed: word&isCompressed != 0}
	if word&hasTime == 0 {
		return h, b[2:], true
	}
	h.timed, h.time = true, be.Uint16(b[2:])
	return h, b[headerSize:], true
}

func (c *command) size() int { return fixedSize[c.verb] + len(c.data) }

func (c *command) append(b []byte) []byte {
	b = be.AppendUint16(append(b, uint8(c.verb)|c.flags, c.channel), c.number)
	length, t := uint16(len(c.data)), &c.terms
	switch c.verb {
	case verbAck:
		b = be.AppendUint16(be.AppendUint16(b, c.number), c.time)
	case verbConnect:
		b = be.AppendUint32(t.append(b), c.code)
	case verbVerify:
		b = t.append(b)
	case verbDisconnect:
		b = be.AppendUint32(b, c.code)
	case verbReliable:
		b = be.AppendUint16(b, length)
	case verbUnreliable, verbUnsequenced:
		b = be.AppendUint16(be.AppendUint16(b, c.order), length)
	case verbFragment, verbUnreliableFragment:
		b = be.AppendUint16(be.AppendUint16(b, c.order), length)
		b = appendWords(b, c.count, c.index, c.total, c.offset)
	case verbBandwidth:
		b = appendWords(b, t.incoming, t.outgoing)
	case verbThrottle:
		b = appendWords(b, t.interval, t.speedsUp, t.slowsDown)
	}
	return append(b, c.data...)
}

func (t *terms) append(b []byte) []byte {
	b = append(be.AppendUint16(b, t.id), t.clientSession, t.serverSession)
	for _, word := range t.words() {
		b = be.AppendUint32(b, *word)
	}
	return b
}

func appendWords(b []byte, words ...uint32) []byte {
	for _, word := range words {
		b = be.AppendUint32(b, word)
	}
	return b
}

// parseCommands appends the commands in b, whose data they share. It fails unless every byte belongs to one.
func parseCommands(commands []command, b []byte) (_ []command, ok bool) {
	for len(b) > 0 {
		c := command{verb: verb(b[0] & 0x0F), flags: b[0] & (wantsAck | isUnsequenced)}
		fixed := fixedSize[c.verb]
		if fixed == 0 || fixed > len(b) {
			return commands, false
		}
		c.channel, c.number = b[1], be.Uint16(b[2:])
		end := fixed + int(c.parseFields(b[4:fixed]))
		if end > len(b) {
			return commands, false
		}
		c.data, b = b[fixed:end:end], b[end:]
		commands = append(commands, c)
	}
	return commands, true
}

// parseFields returns the length of the data that follows them.
func (c *command) parseFields(b []byte) (length uint16) {
	t := &c.terms
	switch c.verb {
	case verbAck:
		c.number, c.time = be.Uint16(b), be.Uint16(b[2:])
	case verbConnect:
		t.parse(b)
		c.code = be.Uint32(b[40:])
	case verbVerify:
		t.parse(b)
	case verbDisconnect:
		c.code = be.Uint32(b)
	case verbReliable:
		length = be.Uint16(b)
	case verbUnreliable, verbUnsequenced:
		c.order, length = be.Uint16(b), be.Uint16(b[2:])
	case verbFragment, verbUnreliableFragment:
		c.order, length = be.Uint16(b), be.Uint16(b[2:])
		c.count, c.index, c.total, c.offset = be.Uint32(b[4:]), be.Uint32(b[8:]), be.Uint32(b[12:]), be.Uint32(b[16:])
	case verbBandwidth:
		t.incoming, t.outgoing = be.Uint32(b), be.Uint32(b[4:])
	case verbThrottle:
		t.interval, t.speedsUp, t.slowsDown = be.Uint32(b), be.Uint32(b[4:]), be.Uint32(b[8:])
	}
	return length
}

func (t *terms) parse(b []byte) {
	t.id, t.clientSession, t.serverSession = be.Uint16(b), b[2], b[3]
	for i, word := range t.words() {
		*word = be.Uint32(b[4+4*i:])
	}
}
