package gotool

import (
	"encoding/binary"
	"slices"
)

// Of WebAssembly's binary format.
const (
	headerSize                    = 8
	dataSection, dataCountSection = 11, 12
	i32Const, end                 = 0x41, 0x0b
)

// joinSegments returns a module with its data in one segment. Go's linker cuts the data at every run of zeros, and the
// offsets of up to 100,000 pieces gzip far worse than the zeros: they are 7% of a download. A module that is not as
// expected, or whose data is mostly zeros, comes back as it is.
func joinSegments(wasm []byte) []byte {
	for r := (reader{rest: wasm[min(headerSize, len(wasm)):]}); len(r.rest) > 0; {
		before := wasm[:len(wasm)-len(r.rest)]
		id, section := r.number(), r.sized()
		if r.failed || id == dataCountSection {
			break
		} else if id != dataSection {
			continue
		}
		memory, ok := layOut(section)
		if !ok {
			break
		}
		head := binary.AppendUvarint([]byte{1, 0, i32Const, 0, end}, uint64(len(memory))) // one segment, at address 0
		size := binary.AppendUvarint([]byte{dataSection}, uint64(len(head)+len(memory)))
		return slices.Concat(before, size, head, memory, r.rest)
	}
	return wasm
}

// layOut returns the memory that a data section fills.
func layOut(section []byte) (memory []byte, ok bool) {
	r := reader{rest: section}
	for range r.number() {
		mode, op, at, last, data := r.number(), r.number(), r.number(), r.number(), r.sized()
		if r.failed || mode != 0 || op != i32Const || last != end || at > uint64(4*len(section)) {
			return nil, false
		}
		memory = append(memory, make([]byte, max(int(at)+len(data)-len(memory), 0))...)
		copy(memory[at:], data)
	}
	return memory, !r.failed
}

type reader struct {
	rest   []byte
	failed bool
}

// number reads an unsigned LEB128, as which a small byte and a positive offset also read.
func (r *reader) number() uint64 {
	v, n := binary.Uvarint(r.rest)
	r.rest, r.failed = r.rest[max(n, 0):], r.failed || n <= 0
	return v
}

func (r *reader) sized() (data []byte) {
	n := r.number()
	r.failed = r.failed || n > uint64(len(r.rest))
	if !r.failed {
		data, r.rest = r.rest[:n], r.rest[n:]
	}
	return data
}
