package protocol

import (
	"encoding/binary"

	"github.com/riposte-net/riposte/internal/engine/world"
)

// A signal is a byte for its line, the player as a varint if it is from the authority, and its data.

// AppendSignal appends a signal from a client, or from the authority in a player's name.
func AppendSignal(message []byte, line *world.Line, from world.PlayerID, data []byte) []byte {
	message = append(message, byte(line.Number))
	if line.World.IsAuthority {
		message = binary.AppendUvarint(message, uint64(from))
	}
	return append(message, data...)
}

// ParseSignal splits a signal that has come to a world.
func ParseSignal(message []byte, w *world.World) (line *world.Line, from world.PlayerID, data []byte, err error) {
	if len(message) == 0 || int(message[0]) >= len(w.Lines) {
		return nil, 0, nil, ErrUnknown
	}
	line, data = w.Lines[message[0]], message[1:]
	if !w.IsAuthority {
		player, n := binary.Uvarint(data)
		if n <= 0 {
			return nil, 0, nil, ErrUnknown
		}
		from, data = world.PlayerID(player), data[n:]
	}
	if len(data) > world.MaxSignal {
		err = ErrUnknown
	}
	return line, from, data, err
}
