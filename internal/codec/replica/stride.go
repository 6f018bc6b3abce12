package replica

import "math/bits"

// A stride is what the acknowledgements since the last snapshot mean for every row that each of those snapshots
// carried. In a busy world that is nearly all rows, and keepStride does for them what survey does, in a fraction of the
// steps.
type stride struct {
	news    uint64 // in the places that they had at the last snapshot
	arrived int    // how many of them did; -1 if one did in part
	acked   int64  // the newest of those
	prior   int64  // and the one before
	horizon int64
}

func (s *Sender) strideOf(news uint64, tick int64) stride {
	st := stride{news: news >> 1, horizon: tick - s.history.layout.Horizon}
	for news != 0 {
		age := bits.Len64(news) - 1
		news &^= 1 << age
		sent := s.sentAs(s.number - int64(age))
		switch {
		case sent.delivered == 0:
		case sent.whole():
			st.arrived, st.acked, st.prior = st.arrived+1, sent.tick, st.acked
		default:
			return stride{arrived: -1}
		}
	}
	return st
}

func (e *entry) mayStride() bool { return e.shown && !e.behind && !e.mirrored && e.removed == 0 }

// keepStride settles and drafts the leading entries that stay in view, have changed again and need nothing special, and
// returns how many those are. The first will be entry number first.
func (s *Sender) keepStride(st *stride, table int, entries []entry, interests []Interest, first int) (n int) {
	slots, items := s.history.tables[table].slots, s.history.draft.items
	for ; n < len(entries) && n < len(interests) && st.arrived >= 0; n++ {
		e, i := &entries[n], &interests[n]
		if e.slot != i.Slot || i.Skip != 0 || !e.mayStride() || e.carried&st.news != st.news {
			break
		}
		acked, prior := e.acked, e.prior
		if st.arrived > 1 {
			acked, prior = st.acked, st.prior
		} else if st.arrived == 1 {
			acked, prior = st.acked, acked
		}
		row := &slots[e.slot]
		audience := audienceOf(row.owner, s.viewer)
		if !row.alive || acked == 0 || prior < max(row.born, st.horizon) || row.changed[audience&1] <= acked {
			break
		}
		e.carried, e.waited = e.carried<<1|e.carried&beforeRecall, e.waited<<1
		e.acked, e.prior, e.priority = acked, prior, e.priority+i.Weight
		items = append(items, item{})
		it := &items[len(items)-1]
		it.key, it.entry, it.base, it.gap = keyOf(table, e.slot), int32(first+n), acked, uint16(acked-prior)
		it.action, it.audience, it.held, it.expected = update, audience, true, acked == s.base.Tick
	}
	s.history.draft.items = items
	return n
}
