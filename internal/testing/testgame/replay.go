package testgame

import (
	"encoding/binary"
	"hash/crc32"
)

// MendReplay sets the checksums of a replay's records in place, so that a fuzzer's changes get past them.
func MendReplay(file []byte) []byte {
	const opening, heading = 16, 5
	for rest := file[min(opening, len(file)):]; len(rest) > heading; {
		end := heading + int64(binary.BigEndian.Uint32(rest[1:]))
		if end+crc32.Size > int64(len(rest)) {
			break
		}
		binary.BigEndian.PutUint32(rest[end:], crc32.ChecksumIEEE(rest[:end]))
		rest = rest[end+crc32.Size:]
	}
	return file
}
