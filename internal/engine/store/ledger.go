package store

import (
	"cmp"
	"slices"
)

// Entry is what decides the next id of one slot of the authority's table.
type Entry struct {
	Generation uint32
	Vacancy
}

// Entry returns a slot's entry, and whether Spawn has ever used the slot.
func (t *Table) Entry(slot int32) (Entry, bool) {
	if j := &t.journal; int(slot) < len(j.generations) {
		return Entry{j.generations[slot], j.vacancies[slot]}, true
	}
	return Entry{}, false
}

// SetEntries gives a table that has had no Spawn the entries of another, by slot.
func (t *Table) SetEntries(entries []Entry) {
	j := &t.journal
	for slot, e := range entries {
		j.generations, j.vacancies = append(j.generations, e.Generation), append(j.vacancies, e.Vacancy)
		if e.Reusable != 0 {
			j.vacant = append(j.vacant, int32(slot))
		}
	}
	slices.SortStableFunc(j.vacant, func(a, b int32) int {
		first, second := j.vacancies[a], j.vacancies[b]
		return cmp.Or(cmp.Compare(first.Reusable, second.Reusable), cmp.Compare(first.Turn, second.Turn))
	})
}

// Changed returns the slots that have been touched since its last call, or at first all of them. They are valid until
// the tick ends. A table pays for this only once it has been asked.
func (t *Table) Changed() []int32 {
	j := &t.journal
	if !j.watched {
		j.watched = true
		for slot := range max(len(t.slots), len(j.generations)) {
			j.changed.add(int32(slot))
		}
	}
	j.noteTouched()
	return j.changed.take()
}

func (j *journal) noteTouched() {
	for _, slot := range j.touched.list {
		j.changed.add(slot)
	}
}
