package replica

import "github.com/riposte-net/riposte/internal/codec/schema"

// A row that returns to view is coded against the version that the client last held. Whether the History still has that
// depends on when the row changed meanwhile, which in a secret table the viewer must not learn. So there the Sender makes
// a copy as the row leaves.

// copies is a ring of rows, each after its tick. A place in it counts every word that there has been.
type copies struct {
	words []int64
	head  uint32
	began uint32 // the head at the start of the present snapshot
}

// A snapshot may fill only the ring's spare words, so that it overwrites no copy which it has chosen to code against.
const copyWords, spareWords = 1 << 12, 1 << 10

// add returns a row's place, or 0 if the snapshot has no more room.
func (c *copies) add(tick int64, row []int64) (place uint32) {
	at, n := c.head, 1+uint32(len(row))
	if room := copyWords - at%copyWords; room < n {
		at += room
	}
	if at+n-c.began > spareWords {
		return 0
	}
	if c.words == nil {
		c.words = make([]int64, copyWords)
	}
	c.words[at%copyWords], c.head = tick, at+n
	copy(c.row(at+1), row)
	return at + 1
}

// has reports whether a place holds the version of a tick, and will throughout the snapshot.
func (c *copies) has(place uint32, tick int64) bool {
	return place != 0 && c.began+spareWords-place < copyWords && c.words[(place-1)%copyWords] == tick
}

func (c *copies) row(place uint32) []int64 { return c.words[place%copyWords:] }

// conceal notes that a row of a secret table is being removed from view.
func (s *Sender) conceal(table int, e *entry, row *slot, tick int64) {
	switch {
	case e.acked == 0:
		e.prior = 0 // the client's time to forget it runs from an earlier removal
	case row == nil || s.copies.has(e.copy, e.acked):
	case e.acked >= max(row.born, s.oldestBase(table, e, row, tick)):
		e.copy = s.copies.add(e.acked, s.history.tables[table].at(e.slot, e.acked, audienceOf(row.owner, s.viewer)))
	}
	e.left = tick
}

// mayReturn reports whether both ends still have the last version that the client held of a row that left its view.
func (s *Sender) mayReturn(table int, e *entry, row *slot, tick int64) bool {
	if e.acked != 0 || row == nil || e.prior < row.born || e.left <= tick-s.history.layout.memory() {
		return false
	}
	return e.prior >= s.oldestBase(table, e, row, tick) || s.copies.has(e.copy, e.prior)
}

// oldestBase returns the earliest version of a row that the Sender may ask of the History. Changes that the viewer may
// not see have no say in it.
func (s *Sender) oldestBase(table int, e *entry, row *slot, tick int64) int64 {
	switch t := &s.history.tables[table]; {
	case audienceOf(row.owner, s.viewer) == schema.Owner:
		return t.log.floorTicks[e.slot]
	case t.Secret && e.left > e.acked:
		return tick - s.history.layout.Horizon
	default:
		return row.oldest
	}
}
