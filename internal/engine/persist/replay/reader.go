package replay

import (
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/persist/checkpoint"
)

// Reader moves through a file's ticks. It begins before the first.
type Reader struct {
	codec
	// Visit, if it is set, is lent each entry that Next reads.
	Visit func(*Entry)

	file   *File
	schema *checkpoint.Schema
	second int   // the next
	left   int64 // ticks in this one
	entry  Entry
	values []int64
}

// Tally is where a file's bits went.
type Tally struct {
	Tables []TableTally
	Blobs  []float64
	// Keyframes is how many of all those were in keyframes.
	Keyframes float64
}

// TableTally is where a table's bits went. What All has beyond Columns says which rows came, changed and went.
type TableTally struct {
	All     float64
	Columns []float64
}

// NewReader returns a reader of its own, which is independent of any other.
func (f *File) NewReader() *Reader {
	r := &Reader{codec: newCodec(&f.Header, true), file: f, values: make([]int64, schema.MaxColumns)}
	r.schema, r.image.Tick = r.image.Schema, f.First-1
	return r
}

// Tally counts the bits that are read from now on.
func (r *Reader) Tally() *Tally {
	r.tally = &Tally{Blobs: make([]float64, len(r.header.Blobs))}
	for _, t := range r.header.Tables {
		r.tally.Tables = append(r.tally.Tables, TableTally{Columns: make([]float64, len(t.Columns))})
	}
	return r.tally
}

// Image returns the world at the end of the last tick that was read, with every value in its range. It is valid until
// the reader moves.
func (r *Reader) Image() *checkpoint.Image { return r.image }

// Next reads a tick, or returns io.EOF after the last. After any other error, only MoveTo gets the reader going again.
func (r *Reader) Next() error { return r.next(r.Visit) }

// MoveTo makes a tick that the file has the last that was read. It visits nothing.
func (r *Reader) MoveTo(tick int64) error {
	seconds := r.file.seconds
	if tick < r.file.First || tick > r.file.Last {
		return fmt.Errorf("tick %d is not in the replay, which has %d to %d", tick, r.file.First, r.file.Last)
	}
	key := sort.Search(len(seconds), func(i int) bool { return seconds[i].first > tick }) - 1
	for !seconds[key].keyed {
		key--
	}
	if r.err != nil || r.image.Tick > tick || r.image.Tick < seconds[key].first {
		r.err, r.second, r.left, r.image.Tick = nil, key, 0, seconds[key].first-1
	}
	for r.image.Tick < tick {
		if err := r.next(nil); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) next(visit func(*Entry)) error {
	if r.err == nil {
		if r.image.Tick == r.file.Last {
			return io.EOF
		}
		r.image.Tick++
		if r.left == 0 {
			r.beginSecond()
		}
		r.left--
		r.readTick(visit)
	}
	if r.err != nil {
		return fmt.Errorf("%w at tick %d: %w", ErrDamaged, r.image.Tick, r.err)
	}
	return nil
}

func (r *Reader) beginSecond() {
	s := r.file.seconds[r.second]
	r.second, r.left = r.second+1, s.ticks
	r.start(s.data)
	if !s.keyed {
		return
	}
	r.forget()
	r.image = checkpoint.NewImage(r.schema)
	r.image.Tick, r.keying = s.first, true
	r.readTick(nil)
	r.keying = false
	if r.tally != nil {
		r.tally.Keyframes += r.spent()
	}
}

func (r *Reader) readTick(visit func(*Entry)) {
	for r.err == nil {
		var before float64
		if r.tally != nil {
			before = r.spent()
		}
		number := r.codeSubject(0) - 1
		switch blob := number - len(r.tables); {
		case r.overrun:
			r.fail(errors.New("a second ends too soon"))
		case number < 0:
			return
		case blob >= 0:
			r.codeBlob(blob, 0, nil, r.base)
			if r.tally != nil {
				r.tally.Blobs[blob] += r.spent() - before
			}
		default:
			r.entry = Entry{Table: number, Values: r.values[:len(r.header.Tables[number].Columns)]}
			r.codeEntry(&r.entry)
			if r.tally != nil {
				r.tally.Tables[number].All += r.spent() - before
			}
			if visit != nil && r.err == nil && !r.overrun {
				visit(&r.entry)
			}
		}
	}
}
