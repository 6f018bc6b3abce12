package replica

import "slices"

// log is the recent past of one table on the authority: a ring of every changed record, in order of time, each linked
// to its slot's record before. A snapshot's records lie side by side, so a pass over them reads memory in order, where
// a ring for each slot would put every row on a page of its own. A record that falls behind the horizon becomes its
// slot's floor, so a row that never changes costs one record.
type log struct {
	width      int     // of a record, without its heading
	words      []int64 // a power of two of records
	mask       int64
	tail, head int64 // count every record there has been
	floors     []int64
	floorTicks []int64 // from when each floor held
	public     int     // the width of a record's form for everyone
}

// A record's heading is its tick and slot, and then the number of its slot's record before.
const headingWords = 2

// A trail is one slot's way into a log.
type trail struct {
	newest int64 // a record's number; below the tail, it means the floor
	oldest int64 // the tick from which the slot's form for everyone is known, or 0 if it has no past
}

func (l *log) entry(number int64) []int64 {
	stride := headingWords + l.width
	return l.words[int(number&l.mask)*stride:][:stride]
}

func heading(entry []int64) (tick int64, slot int32) {
	return entry[0] >> slotBits, int32(entry[0] & (MaxSlots - 1))
}

func (l *log) floor(slot int32) []int64 { return l.floors[int(slot)*l.width:][:l.width] }

// at returns a slot's record as it stood at a tick, or the oldest there is.
func (l *log) at(slot int32, t *trail, tick int64) []int64 {
	return l.record(slot, l.back(t.newest, max(tick, t.oldest)))
}

// back follows a trail from one record to the one that stood at a tick.
func (l *log) back(number, tick int64) int64 {
	for stride := int64(headingWords + l.width); number >= l.tail; {
		at := (number & l.mask) * stride
		if l.words[at]>>slotBits <= tick {
			break
		}
		number = l.words[at+1]
	}
	return number
}

func (l *log) record(slot int32, number int64) []int64 {
	if number < l.tail {
		return l.floor(slot)
	}
	return l.entry(number)[headingWords:]
}

// put sets a slot's record for a tick, which is not before any in the log.
func (l *log) put(slot int32, t *trail, tick int64, record []int64) {
	if t.oldest == 0 {
		t.newest, t.oldest = -1, tick
	}
	if t.newest < l.tail || l.entry(t.newest)[0]>>slotBits != tick {
		if int(l.head-l.tail)*(headingWords+l.width) == len(l.words) {
			l.grow()
		}
		entry := l.entry(l.head)
		entry[0], entry[1] = tick<<slotBits|int64(slot), t.newest
		t.newest = l.head
		l.head++
	}
	copy(l.entry(t.newest)[headingWords:], record)
}

func (l *log) grow() {
	old, records := *l, max(2*(l.mask+1), 64)
	l.words, l.mask = make([]int64, int(records)*(headingWords+l.width)), records-1
	for number := l.tail; number < l.head; number++ {
		copy(l.entry(number), old.entry(number))
	}
}

// expire turns the records up to a tick into floors.
func (l *log) expire(until int64, slots []slot) {
	for ; l.tail < l.head; l.tail++ {
		entry := l.entry(l.tail)
		tick, slot := heading(entry)
		if tick > until {
			return
		}
		floor, record := l.floor(slot), entry[headingWords:]
		if !slices.Equal(floor[:l.public], record[:l.public]) {
			slots[slot].oldest = tick
		}
		l.floorTicks[slot] = tick
		copy(floor, record)
	}
}
