package replay

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"math"

	"github.com/riposte-net/riposte/internal/engine/persist/checkpoint"
)

// A Base is one version of a large blob. It is a record of its own, so that keyframes need not repeat it.
type Base struct {
	Blob int
	Data []byte
}

// A blob is coded as a difference:
//
//	what from: 0 for its last version, or in a keyframe for nothing; or else 1 + the number of a base
//	its length, and up to that: a count of bytes that are as they were, a count of bytes that follow, and those
type blobModel struct{ base, length, kept, given, value habit }

// maxDifference is the most bytes that a difference gives. A blob that has more becomes a base.
const maxDifference = 4096

// codeBlob codes and applies a blob. For a reader, base and data mean nothing.
func (c *codec) codeBlob(number, base int, data []byte, bases func(int) []byte) {
	m, old := &c.blobs, c.image.Blob(number)
	room := int64(checkpoint.MaxSize - c.image.Size() + len(old))
	base = int(c.upTo(&m.base, int64(base), math.MaxInt32))
	if base > 0 {
		old = bases(base - 1)
	} else if c.keying {
		old = nil
	}
	length := int(c.upTo(&m.length, int64(len(data)), room))
	for c.blob = c.blob[:0]; len(c.blob) < length && c.err == nil && !c.overrun; {
		at := len(c.blob)
		kept := int(c.upTo(&m.kept, int64(run(data, old, at, true)), int64(max(min(length, len(old))-at, 0))))
		if kept > 0 {
			c.blob = append(c.blob, old[at:at+kept]...)
		}
		given := c.upTo(&m.given, int64(run(data, old, at+kept, false)), int64(min(length-at-kept, maxDifference)))
		for range given {
			var v byte
			if !c.reading {
				v = data[len(c.blob)]
			}
			c.blob = append(c.blob, byte(c.upTo(&m.value, int64(v), math.MaxUint8)))
		}
	}
	c.image.SetBlob(number, c.blob)
}

// run counts the bytes from a place that are the same as the old ones, or that are not.
func run(data, old []byte, at int, same bool) (n int) {
	for i := at; i < len(data) && (i < len(old) && data[i] == old[i]) == same; i++ {
		n++
	}
	return n
}

func isNear(data, old []byte) bool {
	different := 0
	for i := 0; i < len(data) && different <= maxDifference; i++ {
		different += asBit(i >= len(old) || data[i] != old[i])
	}
	return different <= maxDifference
}

// latestBase is the base that a writer last used for a blob.
type latestBase struct {
	number int // from 1, or 0 if there is none
	data   []byte
}

// SetBlob sets a blob. One that has not changed costs nothing.
func (w *Writer) SetBlob(number int, data []byte) {
	old, latest, base := w.image.Blob(number), &w.latest[number], 0
	switch {
	case w.image.Size()-len(old)+len(data) > checkpoint.MaxSize:
		w.fail(errTooLarge)
		return
	case w.keying:
		old, base = latest.data, latest.number
	case bytes.Equal(data, old):
		return
	}
	if !isNear(data, old) {
		base = w.store(number, data)
	}
	w.codeSubject(1 + len(w.tables) + number)
	w.codeBlob(number, base, data, func(int) []byte { return latest.data })
}

// store makes some bytes a blob's latest base, and writes them unless the file has them.
func (w *Writer) store(blob int, data []byte) int {
	hash, latest := sha256.Sum256(data), &w.latest[blob]
	if w.bases[hash] == 0 {
		w.bases[hash] = len(w.bases) + 1
		w.write(appendRecord(nil, kindBase, appendNumbers(nil, int64(blob)), data))
	}
	latest.number, latest.data = w.bases[hash], append(latest.data[:0], data...)
	return latest.number
}

func (r *Reader) base(number int) []byte {
	if number >= len(r.file.Bases) {
		r.fail(errors.New("a blob's base is missing"))
		return nil
	}
	return r.file.Bases[number].Data
}
