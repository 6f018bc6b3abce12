package checkpoint

import "github.com/riposte-net/riposte/internal/codec/bitpack"

// worthSkipping is the fewest unchanged bytes that pay for the two counts which skip them.
const worthSkipping = 3

func writeBlob(w *bitpack.Writer, data, old []byte) {
	unchanged := func(from, most int) (n int) {
		for n < most && from+n < min(len(data), len(old)) && data[from+n] == old[from+n] {
			n++
		}
		return n
	}
	w.Uvarint(uint64(len(data)), orderBytes)
	for at := 0; at < len(data); {
		from := at + unchanged(at, len(data))
		to := from
		for to < len(data) && unchanged(to, worthSkipping) < worthSkipping {
			to++
		}
		w.Uvarint(uint64(from-at), orderBytes)
		w.Uvarint(uint64(to-from), orderBytes)
		for _, b := range data[from:to] {
			w.Bits(uint64(b), 8)
		}
		at = to
	}
}

func (d *Decoder) readBlob(number int) {
	r, old := &d.r, d.image.Blob(number)
	if !r.Bool() {
		return
	}
	data, length := d.blob[:0], r.Count(orderBytes, MaxSize)
	if d.image.size-len(old)+length > MaxSize {
		r.Fail(errTooLarge)
	}
	for len(data) < length && r.Err() == nil {
		at := len(data)
		if kept := r.Count(orderBytes, max(min(len(old), length)-at, 0)); kept > 0 {
			data = append(data, old[at:at+kept]...)
		}
		for range r.Count(orderBytes, min(length-len(data), r.Left()/8)) {
			data = append(data, byte(r.Bits(8)))
		}
	}
	d.blob = data
	d.image.SetBlob(number, data)
}
