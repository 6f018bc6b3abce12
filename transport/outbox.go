package transport

import "math"

// maxUnsent bounds the unreliable messages between two flushes.
const maxUnsent = 512 << 10

// outbox holds unreliable messages until the next flush. Each is a record of its channel (1 byte), its size (2), its
// data and, if the channel's top bit is set, the tag of its receipt (8).
type outbox struct {
	records []byte
	read    int
}

const (
	recordTracked = 0x80
	receiptTag    = 8
)

func (o *outbox) empty() bool { return o.read == len(o.records) }

func (o *outbox) add(ch Channel, data []byte) error {
	if len(o.records)+messageHeader+len(data) > maxUnsent {
		return ErrBusy
	}
	o.records = append(be.AppendUint16(append(o.records, byte(ch)), uint16(len(data))), data...)
	return nil
}

// track gives a tag to the newest record, whose data is of the given size.
func (o *outbox) track(size int, tag uint64) {
	o.records[len(o.records)-size-messageHeader] |= recordTracked
	o.records = be.AppendUint64(o.records, tag)
}

func (o *outbox) nextSize() int { return int(be.Uint16(o.records[o.read+1:])) }

// take removes the next record.
func (o *outbox) take() (ch Channel, data, record []byte) {
	start, size := o.read, o.nextSize()
	o.read += messageHeader + size
	if o.records[start]&recordTracked != 0 {
		o.read += receiptTag
	}
	record = o.records[start:o.read]
	return Channel(record[0] &^ recordTracked), record[messageHeader:][:size], record
}

// fill moves messages into a packet, in order, while they fit.
func (o *outbox) fill(d *packetBuilder, packet uint64, r *receipts) {
	for !o.empty() && d.fits(o.nextSize()) {
		ch, data, record := o.take()
		d.addMessage(ch, data)
		if record[0]&recordTracked != 0 {
			r.leave(be.Uint64(record[len(record)-receiptTag:]), packet)
		}
	}
}

// clear drops what was not sent.
func (o *outbox) clear(r *receipts) {
	for !o.empty() {
		if _, _, record := o.take(); record[0]&recordTracked != 0 {
			r.leave(be.Uint64(record[len(record)-receiptTag:]), 0)
		}
	}
	o.records, o.read = o.records[:0], 0
}

// sort puts the records in order of priority, and otherwise keeps their order. It returns scratch for reuse.
func (o *outbox) sort(priority *priorities, scratch []byte) []byte {
	sorted := scratch[:0]
	for level := math.MaxInt8; len(sorted) < len(o.records); {
		next := math.MinInt8
		for o.read = 0; !o.empty(); {
			ch, _, record := o.take()
			if p := int(priority.of(ch)); p == level {
				sorted = append(sorted, record...)
			} else if p < level {
				next = max(next, p)
			}
		}
		level = next
	}
	copy(o.records, sorted)
	o.read = 0
	return sorted
}
