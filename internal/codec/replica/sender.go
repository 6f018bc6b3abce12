package replica

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Snapshot is what a Sender needs to make one.
type Snapshot struct {
	Tick int64
	// Count numbers the History's snapshots. It keeps a row that skips some in one phase for all viewers.
	Count int64
	// Interests lists, for each table, what the viewer may see, in order of slot.
	Interests [][]Interest
	// Budget is the bytes to aim for. A few rows go out regardless, so that none starves; see ration.go.
	Budget int
	// PartSize is the most bytes in a part, Trailer included.
	PartSize int
	// Trailer ends every part.
	Trailer *bitpack.Writer
}

// Sender makes one client's snapshots.
type Sender struct {
	history *History
	viewer  uint32
	entries [][]entry // for each table, in order of slot

	first   int64 // the number before the first snapshot's
	number  int64 // the newest snapshot
	settled int64 // the fate of this one and all before it is known
	applied int64 // and, up to this one, is in the entries
	base    Mark  // the newest settled one that the client began

	model, proposed *Model
	place           bool // where the client keeps model

	needs []need     // in order of key, once Send has begun
	ended []lastSeen // the rows that were destroyed in view, oldest first
	lost  uint64     // a bit for each settled snapshot that did not arrive whole, from the newest up

	copies copies

	retired []retired // in order of tick, then key
	mirrors map[key]*mirror

	cursors []int32 // for each table, the slot at which its sweep goes on
	parts   int     // how many a snapshot's rows may fill

	rationed, withholding, probing bool

	sent [recall]sentSnapshot
}

// An entry is what the Sender knows of one slot on the client.
type entry struct {
	slot     int32
	priority float32
	// These have a bit for each snapshot that mentioned the slot or held its change back, from the newest up.
	carried, removed, waited uint64
	// acked is the tick of the version that the client held at the base, or 0 if it held none; prior is the one before.
	// If the row has gone out of view, prior is the last version that the client held, and left is when it went.
	acked, prior, left int64
	rested             int64 // the last snapshot at which the row needed nothing
	// offered is when the row was last sent as new, and offers in how many snapshots running, since it last changed.
	offered  int64
	offers   uint8
	shown    bool   // the row was in view at the last snapshot
	behind   bool   // it has waited since the acked version
	mirrored bool   // the Sender keeps a mirror of it
	copy     uint32 // where in the Sender's copies the version may be that the client held as the row left
}

// beforeRecall is the bit of entry.carried which says that of all the earlier snapshots, the last to mention the slot
// carried it.
const beforeRecall = 1 << (recall - 1)

// shift makes room for a new snapshot.
func (e *entry) shift() {
	e.removed, e.waited = e.removed<<1, e.waited<<1
	e.carried = e.carried<<1 | e.carried&beforeRecall&^e.removed
}

type sentSnapshot struct {
	tick      int64
	parts     int
	ends      [maxParts]key
	delivered uint16
}

func (s *sentSnapshot) whole() bool {
	return int(s.delivered)&(1<<s.parts-1) == 1<<s.parts-1 && s.ends[s.parts-1] == endOfWorld
}

// reached reports whether the part that covered a slot was decoded.
func (s *sentSnapshot) reached(k key) bool {
	for part, end := range s.ends[:s.parts] {
		if k < end {
			return s.delivered>>part&1 != 0
		}
	}
	return false
}

// NewSender starts a stream to a client that holds nothing. Its Receiver must start from the same mark, whose tick is
// before the first snapshot's and whose number is not less than any that the client has been sent.
func NewSender(h *History, viewer uint32, start Mark) *Sender {
	n := start.Number
	s := &Sender{
		history: h, viewer: viewer, entries: make([][]entry, len(h.tables)),
		first: n, number: n, settled: n, applied: n, base: start,
		mirrors: map[key]*mirror{}, cursors: make([]int32, len(h.tables)), parts: usualParts,
	}
	s.sentAs(n).tick = start.Tick
	return s
}

// Number returns the newest snapshot's.
func (s *Sender) Number() int64 { return s.number }

// Tick returns the newest snapshot's, or before any the start's.
func (s *Sender) Tick() int64 { return s.sentAs(s.number).tick }

// Rationed reports whether the newest snapshot held rows back for want of budget.
func (s *Sender) Rationed() bool { return s.rationed }

func (s *Sender) sentAs(number int64) *sentSnapshot { return &s.sent[number%recall] }

// Send makes a snapshot and hands over its parts, each valid during the call.
func (s *Sender) Send(snap *Snapshot, emit func(part []byte)) {
	d := &s.history.draft
	defer s.reviewNeeds()
	s.sortNeeds()
	s.probing = s.number-s.settled >= window
	if s.probing {
		d.probe(s, emit)
		return
	}
	s.forgetEnded(snap.Tick)
	s.number, s.withholding = s.number+1, false
	*s.sentAs(s.number) = sentSnapshot{tick: snap.Tick}
	d.items, d.removals, s.copies.began = d.items[:0], 0, s.copies.head
	s.history.begin(snap.Tick)
	for table, interests := range snap.Interests {
		s.history.preload(table, interests)
		s.survey(table, interests, snap)
	}
	s.applied = s.settled
	d.choose(s, snap)
	d.write(s, snap, emit)
}

// inFlight has a bit for each snapshot whose fate is not yet in the entries.
func (s *Sender) inFlight() uint64 { return 1<<(s.number-s.applied) - 1 }

// entry returns a slot's, or nil.
func (s *Sender) entry(k key) *entry {
	entries := s.entries[k.table()]
	i, found := slices.BinarySearchFunc(entries, k.slot(), func(e entry, slot int32) int {
		return cmp.Compare(e.slot, slot)
	})
	if !found {
		return nil
	}
	return &entries[i]
}

// survey brings a table's entries up to date, merges them with the viewer's interests, and drafts what each needs.
func (s *Sender) survey(table int, interests []Interest, snap *Snapshot) {
	t, d := &s.history.tables[table], &s.history.draft
	inFlight := uint64(1)<<(s.number-s.settled) - 1
	news := (uint64(1)<<(s.number-s.applied) - 1) &^ inFlight
	last := s.sentAs(s.number - 1)
	stride, farBack := s.strideOf(news, snap.Tick), s.farBack()
	// The entries are merged in place. Only a new one with no gap to go in makes the rest move aside.
	old, merged, aside := s.entries[table], s.entries[table][:0], false
	for len(old) > 0 || len(interests) > 0 {
		if len(old) > 0 && old[0].mayStride() {
			if n := s.keepStride(&stride, table, old, interests, len(merged)); n > 0 {
				merged, old, interests = moveUp(merged, old[:n]), old[n:], interests[n:]
				continue
			}
		}
		if len(old) > 0 && (len(interests) == 0 || old[0].slot <= interests[0].Slot) {
			merged, old = moveUp(merged, old[:1]), old[1:]
		} else {
			if !aside && len(merged)+len(old) >= len(s.entries[table]) {
				d.entries = append(d.entries[:0], old...)
				old, aside = d.entries, true
			}
			merged = append(merged, entry{slot: interests[0].Slot})
		}
		e := &merged[len(merged)-1]
		var interest *Interest
		if len(interests) > 0 && interests[0].Slot == e.slot {
			interest, interests = &interests[0], interests[1:]
		}
		e.shift()
		if e.mirrored || e.behind && e.acked != 0 && max(e.acked, e.rested) < farBack {
			s.keepMirror(e, keyOf(table, e.slot), interest, news, farBack)
		}
		if news&(e.carried|e.removed) != 0 {
			s.settle(e, table, news)
		}

		it := item{key: keyOf(table, e.slot), entry: int32(len(merged) - 1), held: e.acked != 0}
		it.expected = it.held && e.acked == s.base.Tick
		row := t.live(e.slot)
		if e.shown && (row == nil || row.born > last.tick) {
			s.ended = append(s.ended, lastSeen{last.tick, it.key})
		}
		// A row on the fringe stays in view, and its slot's next row does not inherit that.
		e.shown = interest != nil && row != nil && (!interest.Fringe || e.shown && row.born <= last.tick)
		switch {
		case e.shown:
			s.draftRow(&it, e, row, inFlight, snap.Tick)
			if it.action != keep {
				s.pace(&it, e, interest, snap.Count, e.acked >= row.born && e.removed&inFlight == 0)
			}
		case e.acked != 0 || e.carried&inFlight != 0:
			it.action, it.destroyed, e.offers = remove, row == nil || row.born > max(e.acked, e.offered), 0
			d.removals++
			if t.Secret {
				s.conceal(table, e, row, snap.Tick)
			}
		case !s.mayReturn(table, e, row, snap.Tick):
			s.retire(e, it.key)
			merged = merged[:len(merged)-1]
		}
		if it.held || it.action != keep {
			d.items = append(d.items, it)
		}
	}
	if len(merged) > cap(s.entries[table]) {
		merged = slices.Grow(merged, len(merged)) // room for the view to get busier
		d.entries = slices.Grow(d.entries[:0], cap(merged))
	}
	s.entries[table] = merged
}

// moveUp appends entries, and costs nothing if they are already in that place.
func moveUp(list, entries []entry) []entry {
	if n := len(list); n < cap(list) && &list[:n+1][n] == &entries[0] {
		return list[:n+len(entries)]
	}
	return append(list, entries...)
}

// pace holds back a row that the client has until its turn, and from then on lets its claim grow.
func (s *Sender) pace(it *item, e *entry, i *Interest, count int64, has bool) {
	if i.Skip > 0 && has && e.priority == 0 && s.need(it.key) == nil {
		period := int64(i.Skip) + 1
		sinceTurn := (count+int64(i.Slot)-1)%period + 1
		if e.rested == s.sentAs(s.number-1).tick {
			s.backdate(e, it.key, sinceTurn-1)
		}
		if sinceTurn < period {
			it.wait(e)
			return
		}
	}
	e.priority += i.Weight
}

// backdate has a row that sets off between two turns wait from the first, some snapshots ago. Its first leg then lasts
// until its second begins.
func (s *Sender) backdate(e *entry, k key, snapshots int64) {
	const most = 16
	atRest := int64(bits.TrailingZeros64((e.carried | e.removed | e.waited) >> 1))
	snapshots = min(snapshots, most, atRest-1)
	if snapshots <= 0 {
		return
	}
	e.waited, e.behind, e.rested = e.waited|(1<<snapshots-1)<<1, true, s.sentAs(s.number-1-snapshots).tick
	if m := s.mirrors[k]; m != nil && m.past.len() > 0 {
		m.version(0)[wordRested] = min(m.version(0)[wordRested], e.rested)
	}
}

// settle applies the snapshots whose fate has become known, oldest first.
func (s *Sender) settle(e *entry, table int, news uint64) {
	for news &= e.carried | e.removed; news != 0; {
		age := bits.Len64(news) - 1
		news &^= 1 << age
		sent := s.sentAs(s.number - int64(age))
		switch {
		case !sent.reached(keyOf(table, e.slot)):
		case e.carried>>age&1 != 0:
			e.acked, e.prior, e.behind = sent.tick, e.acked, e.waited&(1<<age-1) != 0
		case e.acked != 0:
			e.acked, e.prior, e.left = 0, e.acked, sent.tick
		}
	}
}

// maxOffers is how often a new row that does not change is sent before the Sender waits to hear of it. Sending it in
// every snapshot for a round trip would cost a shooter more than all its players do.
const maxOffers = 2

// lossy reports whether the link has lately lost two snapshots running more than once. A client that does so cannot
// tell that it has every new row, unless none is withheld. See Receiver.Sound.
func (s *Sender) lossy() bool { return bits.OnesCount64(s.lost&(s.lost>>1)) > 1 }

// draftRow decides what a row in view needs.
func (s *Sender) draftRow(it *item, e *entry, row *slot, inFlight uint64, tick int64) {
	it.audience = audienceOf(row.owner, s.viewer)
	changed := max(row.changed[it.audience], e.left) // whether it changed while out of view may be a secret
	if e.acked >= row.born {
		if changed <= e.acked && e.removed&inFlight == 0 {
			e.rested = tick
			return
		}
		if e.acked >= s.oldestBase(it.key.table(), e, row, tick) {
			it.action, it.base = update, e.acked
			if e.prior >= max(row.born, tick-s.history.layout.Horizon) {
				it.gap = uint16(e.acked - e.prior)
			}
			return
		}
	}
	if changed > e.offered || e.carried&inFlight == 0 {
		e.offers = 0
	}
	// Prediction starts from each snapshot, so each must hold all the rows that are predicted.
	t := &s.history.tables[it.key.table()]
	predicted := it.audience == schema.Owner || t.Urgent || t.Shared
	if e.offers == maxOffers && !predicted && !s.lossy() && s.need(it.key) == nil {
		s.withholding = true
		it.wait(e)
		return
	}
	it.action = create
	if s.mayReturn(it.key.table(), e, row, tick) {
		it.base, it.copied = e.prior, s.copies.has(e.copy, e.prior)
	}
}

// InView adds the interests that keep a table's rows in view as they were at the newest snapshot, and bring no other.
func (s *Sender) InView(table int, to *Selection) {
	for i := range s.entries[table] {
		if e := &s.entries[table][i]; e.shown {
			to.Add(Interest{Slot: e.slot, Weight: 1, Fringe: true})
		}
	}
}
