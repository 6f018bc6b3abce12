package replica

import (
	"cmp"
	"slices"

	"github.com/riposte-net/riposte/internal/schema"
)

// Track is the recent past of one slot on a client.
type Track struct {
	Slot int32
	past versions
}

// A version is a record of a Track: a few words about the row, then the row in the form in which it came.
type version []int64

const (
	wordThrough = iota // the last tick at which the row is known not to have changed
	wordState
	wordOwner
	wordBorn
	versionWords
)

// State says whether a client has a row.
type State int64

// The states of a row.
const (
	Absent State = iota // out of view, or not yet there
	Present
	Destroyed
)

func (v version) state() State { return State(v[wordState]) }

func (v version) identity() Identity {
	return Identity{
		Owner: uint32(v[wordOwner]), Generation: uint32(v[wordOwner] >> 32),
		Born: v[wordBorn] >> 8, Ordinal: uint8(v[wordBorn]),
	}
}

func (v version) set(state State, id Identity) {
	v[wordState] = int64(state)
	v[wordOwner] = int64(id.Generation)<<32 | int64(id.Owner)
	v[wordBorn] = id.Born<<8 | int64(id.Ordinal)
}

// continues reports whether two versions are of one row, with no absence between.
func (v version) continues(earlier version) bool {
	return v.state() == Present && earlier.state() == Present &&
		v[wordOwner] == earlier[wordOwner] && v[wordBorn] == earlier[wordBorn]
}

func (v version) row(f *schema.Form) []int64 { return v[versionWords:][:len(f.Columns)] }

func (t *Track) version(age int) version { return t.past.record(age) }

// trackTable is a client's copy of one table.
type trackTable struct {
	Table
	tracks []*Track // in order of slot
	spare  []*Track
}

func (t *trackTable) search(slot int32) (int, bool) {
	return slices.BinarySearchFunc(t.tracks, slot, func(t *Track, slot int32) int { return cmp.Compare(t.Slot, slot) })
}

// track returns a slot's track, which is empty if it is new.
func (t *trackTable) track(slot int32) *Track {
	i, found := t.search(slot)
	if found {
		return t.tracks[i]
	}
	var track *Track
	if n := len(t.spare); n > 0 {
		track, t.spare = t.spare[n-1], t.spare[:n-1]
	} else {
		track = &Track{past: versions{width: int32(versionWords + len(t.Forms[schema.Owner].Columns))}}
	}
	track.Slot, track.past.count = slot, 0
	t.tracks = slices.Insert(t.tracks, i, track)
	return track
}

// forget drops the tracks whose rows were gone by a tick.
func (t *trackTable) forget(tick int64) {
	t.tracks = slices.DeleteFunc(t.tracks, func(track *Track) bool {
		gone := track.past.tick(0) <= tick && track.version(0).state() != Present
		if gone {
			t.spare = append(t.spare, track)
		}
		return gone
	})
}

// Tracks returns a table's tracks in order of slot. They are valid until the next part is read.
func (r *Receiver) Tracks(table int) []*Track { return r.tables[table].tracks }

// Track returns one slot's track, or nil.
func (r *Receiver) Track(table int, slot int32) *Track {
	if i, found := r.tables[table].search(slot); found {
		return r.tables[table].tracks[i]
	}
	return nil
}

// Draw fills row with a track's row at a moment, counted in ticks: between two versions it is their blend, and past
// the newest it stands still. Sender.Drawn works out the same row on the authority.
func (r *Receiver) Draw(row []int64, table int, track *Track, moment float64) (Identity, State) {
	age := track.past.find(int64(moment))
	if age == track.past.len() {
		return Identity{}, Absent
	}
	t, from := r.tables[table].Table, track.version(age)
	id := from.identity()
	if from.state() != Present {
		return id, from.state()
	}
	form := t.Forms[id.audience(r.viewer)]
	form.Expand(row, from.row(form))
	if age > 0 && track.version(age-1).continues(from) {
		form.Expand(r.next, track.version(age-1).row(form))
		t.Blend(row, r.next, share(moment, from[wordThrough], track.past.tick(age-1)))
	}
	return id, Present
}

// share returns how far a moment is along a move that started at one tick and ended at another.
func share(moment float64, from, to int64) float64 {
	return max(moment-float64(from), 0) / float64(to-from)
}
