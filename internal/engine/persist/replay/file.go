// Package replay is the file in which a match is recorded. It knows nothing of any game, and trusts nothing that it
// reads. Files outlive programs, so it shares no code with the wire, which is free to change.
//
// A file is the magic, a byte for its version, and records:
//
//	1 byte    the kind
//	4 bytes   the length of the body, big-endian
//	the body
//	4 bytes   a CRC-32 of all those, big-endian
//
//	H   the header, which comes first; see header.go
//	L   a level: its SHA-256 and its bytes. It comes once, before the first second that names it
//	B   a base: a varint for its blob, and its bytes. They are numbered from 0, in order; see blobs.go
//	S   a second: varints of its first tick and of how many it has, and those ticks; see codec.go
//	K   the same, with a keyframe before its ticks, so that a reader can begin here
//	e   the recording ended in good order
//
// The format grows without a new version in two ways. A reader passes over a record of an unknown kind that is a small
// letter, and refuses any other. And it ignores bytes past those that it knows in H, S, K and e.
package replay

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/riposte-net/riposte/internal/codec/replica"
)

const (
	magic   = "riposte replay\n"
	version = 1

	kindHeader, kindLevel, kindBase, kindSecond, kindKeyed, kindEnd = 'H', 'L', 'B', 'S', 'K', 'e'

	headingSize = 5
)

// MaxSize is the most bytes that a file holds, since a reader keeps it in memory.
const MaxSize = 1 << 30

// Why a file cannot be read.
var (
	ErrNotReplay = errors.New("not a replay")
	ErrFormat    = errors.New("the replay needs a newer version of Riposte")
	ErrDamaged   = errors.New("the replay is damaged")
)

// File is a recording, as far as it is whole.
type File struct {
	Header
	// First and Last are the ticks that it holds, of which there is at least one.
	First, Last int64
	// Complete is set if the recording ended in good order.
	Complete bool
	// Levels holds each level by its hash.
	Levels map[[sha256.Size]byte][]byte
	Bases  []Base
	// Size is the file's bytes, and Unread those of them from the first record that is cut or damaged.
	Size, Unread int

	seconds []second
}

type second struct {
	first, ticks int64
	keyed        bool
	data         []byte
}

// Open checks a file's records, up to the first that is cut or damaged, and keeps data. It decodes no ticks.
func Open(data []byte) (*File, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	switch {
	case len(data) == 0:
		return nil, fmt.Errorf("%w: the file is empty", ErrNotReplay)
	case !ok || len(rest) == 0:
		return nil, fmt.Errorf("%w: it does not begin as the files of --record do", ErrNotReplay)
	case len(data) > MaxSize:
		return nil, fmt.Errorf("%w: it is over the limit of %d MiB", ErrNotReplay, MaxSize>>20)
	case rest[0] != version:
		return nil, fmt.Errorf("%w: it is in format %d, and this program reads format %d", ErrFormat, rest[0], version)
	}
	f := &File{Size: len(data), Levels: map[[sha256.Size]byte][]byte{}}
	for rest = rest[1:]; !f.Complete; {
		kind, body, after, whole := cutRecord(rest)
		if !whole {
			break
		}
		if err := f.add(kind, body); err != nil {
			return nil, err
		}
		rest = after
	}
	f.Unread = len(rest)
	if len(f.seconds) == 0 {
		return nil, fmt.Errorf("%w: %d of its %d bytes can be read, and they hold no whole second",
			ErrDamaged, f.Size-f.Unread, f.Size)
	}
	return f, nil
}

func (f *File) add(kind byte, body []byte) error {
	switch {
	case (kind == kindHeader) != (f.TickRate == 0):
		return fmt.Errorf("%w: it does not begin with its one header", ErrDamaged)
	case kind == kindHeader:
		return f.read(body)
	case kind == kindLevel:
		if len(body) < sha256.Size {
			return fmt.Errorf("%w: a level has no hash", ErrDamaged)
		}
		f.Levels[[sha256.Size]byte(body)] = body[sha256.Size:]
	case kind == kindBase:
		p := parser{data: body}
		blob := int(p.within(0, int64(len(f.Blobs)-1)))
		f.Bases = append(f.Bases, Base{blob, p.data})
		if p.failed {
			return fmt.Errorf("%w: a base is of no blob", ErrDamaged)
		}
	case kind == kindSecond || kind == kindKeyed:
		return f.addSecond(kind == kindKeyed, body)
	case kind == kindEnd:
		f.Complete = true
	case kind < 'a' || kind > 'z':
		return fmt.Errorf("%w: it has a record of kind %q", ErrFormat, kind)
	}
	return nil
}

func (f *File) addSecond(keyed bool, body []byte) error {
	p := parser{data: body}
	s := second{first: p.within(1, replica.MaxTick-maxTickRate), ticks: p.within(1, int64(f.TickRate)), keyed: keyed}
	s.data = p.data
	if len(f.seconds) == 0 && keyed {
		f.First, f.Last = s.first, s.first-1
	}
	if p.failed || f.First == 0 || s.first != f.Last+1 {
		return fmt.Errorf("%w: the second after tick %d does not follow it", ErrDamaged, f.Last)
	}
	f.seconds, f.Last = append(f.seconds, s), f.Last+s.ticks
	return nil
}

func appendRecord(to []byte, kind byte, body ...[]byte) []byte {
	start := len(to)
	to = append(to, kind, 0, 0, 0, 0)
	for _, part := range body {
		to = append(to, part...)
	}
	binary.BigEndian.PutUint32(to[start+1:], uint32(len(to)-start-headingSize))
	return binary.BigEndian.AppendUint32(to, crc32.ChecksumIEEE(to[start:]))
}

func cutRecord(data []byte) (kind byte, body, rest []byte, whole bool) {
	room := len(data) - headingSize - crc32.Size
	if room < 0 || int64(binary.BigEndian.Uint32(data[1:])) > int64(room) {
		return 0, nil, nil, false
	}
	end := headingSize + int(binary.BigEndian.Uint32(data[1:]))
	whole = crc32.ChecksumIEEE(data[:end]) == binary.BigEndian.Uint32(data[end:])
	return data[0], data[headingSize:end], data[end+crc32.Size:], whole
}
