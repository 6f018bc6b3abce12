package replica

import (
	"cmp"
	"slices"

	"github.com/riposte-net/riposte/internal/codec/schema"
)

// Track is the recent past of one slot on a client.
type Track struct {
	Slot int32
	past versions
}

// A version is a record of a Track: a few words about the row, then the row in the form in which it came.
type version []int64

const (
	wordHeard  = iota // the last snapshot that covered the slot and left this version the newest
	wordRested        // in a mirror, the last at which the row had not changed since
	wordEnd           // of its leg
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

// continued reports whether the version of an age continues the one before.
func (t *Track) continued(age int) bool {
	return age+1 < t.past.len() && t.version(age).continues(t.version(age+1))
}

// push adds a version that is on time, in place of the oldest if that is spare.
func (t *Track) push(tick int64, spare bool) version {
	v := version(t.past.push(tick, spare))
	v[wordHeard], v[wordRested] = tick, tick
	v.setEnd(float64(tick))
	return v
}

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

// forget drops the tracks whose rows were destroyed by one tick, or out of view by another.
func (t *trackTable) forget(destroyed, absent int64) {
	t.tracks = slices.DeleteFunc(t.tracks, func(track *Track) bool {
		state, since := track.version(0).state(), track.past.tick(0)
		gone := state == Destroyed && since <= destroyed || state == Absent && since <= absent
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

// Newest fills row with a track's newest version, and reports whether that is a row.
func (r *Receiver) Newest(row []int64, table int, track *Track) (Identity, bool) {
	id, state := r.At(row, table, track, track.past.tick(0))
	return id, state == Present
}

// Carried reports whether the snapshot at a tick brought a version of a track.
func (t *Track) Carried(tick int64) bool {
	age := t.past.find(tick)
	return age < t.past.len() && t.past.tick(age) == tick
}

// At fills row with the last version of a track that came by a tick.
func (r *Receiver) At(row []int64, table int, track *Track, tick int64) (Identity, State) {
	age := track.past.find(tick)
	if age == track.past.len() {
		return Identity{}, Absent
	}
	v := track.version(age)
	if v.state() == Present {
		r.expand(row, table, v)
	}
	return v.identity(), v.state()
}

func (r *Receiver) expand(row []int64, table int, v version) {
	form := r.tables[table].Forms[v.identity().audience(r.viewer)]
	form.Expand(row, v.row(form))
}
