package inspector

import (
	"cmp"
	"slices"

	"github.com/riposte-net/riposte"
)

// A field is named as in riposte.Traffic.
type field struct {
	Table string `json:"table"`
	Field string `json:"field"`
}

func (f field) compare(g field) int {
	return cmp.Or(cmp.Compare(f.Table, g.Table), cmp.Compare(f.Field, g.Field))
}

// traffic is where the bytes have gone, with each sample counting for less as it ages.
type traffic struct {
	keep                float64 // the share of its weight that a sample keeps in a period
	counted, recent     map[field]float64
	down, playerSeconds float64
}

func newTraffic(keep float64) traffic {
	return traffic{keep: keep, counted: map[field]float64{}, recent: map[field]float64{}}
}

// add takes the authority's running totals, and all that was sent in the period.
func (t *traffic) add(totals []riposte.Traffic, down, playerSeconds float64) {
	t.down, t.playerSeconds = t.down*t.keep+down, t.playerSeconds*t.keep+playerSeconds
	for _, line := range totals {
		f := field{line.Table, line.Field}
		t.recent[f], t.counted[f] = t.recent[f]*t.keep+max(line.Bytes-t.counted[f], 0), line.Bytes
	}
}

// trafficState is in bytes a second to one player.
type trafficState struct {
	Total float64 `json:"total"`
	Flows []flow  `json:"flows"` // the largest first
}

type flow struct {
	field
	Bytes float64 `json:"bytes"`
}

func (t *traffic) state() trafficState {
	s := trafficState{Flows: []flow{}}
	if t.playerSeconds < 0.1 {
		return s
	}
	s.Total = t.down / t.playerSeconds
	for f, bytes := range t.recent {
		s.Flows = append(s.Flows, flow{f, bytes / t.playerSeconds})
	}
	slices.SortFunc(s.Flows, func(a, b flow) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), a.compare(b.field)) })
	return s
}
