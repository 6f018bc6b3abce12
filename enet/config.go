package enet

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// Config holds a host's limits. The zero value is ready to use.
type Config struct {
	// MaxPeers is the most connections at once, up to 2,048. Any more are refused with [CodeFull]. The default is 32.
	MaxPeers int
	// MaxPerAddress is the most of them that may come from one IPv4 address or IPv6 /64. The default is 16.
	MaxPerAddress int
	// Channels is the most channels that a connection gets, and how many Connect asks for. The default is all 255.
	Channels int
	// MaxMessage is the most bytes in a message, either way. A peer that sends more is disconnected. The default is
	// 64 KiB, and the most is 4 MiB.
	MaxMessage int
	// Buffer bounds each of a peer's three stores, in bytes: what waits to be sent or acknowledged, what has arrived
	// ahead of its turn, and reliable messages half assembled. It is at least twice MaxMessage, and by default four
	// times that or 256 KiB, whichever is more.
	Buffer int
	// PacketRate is the most datagrams a second that are read from one peer. The default is 2,000.
	PacketRate int
	// Timeout ends a connection that has been silent this long, or has left something unacknowledged this long. The
	// default is 10 seconds.
	Timeout time.Duration
	// Unthrottled tells peers to send all their unreliable messages. Otherwise libenet discards a share of them
	// whenever its round trip rises, which jitter alone can cause.
	Unthrottled bool
}

func (c Config) withDefaults() (Config, error) {
	c.MaxPeers = cmp.Or(c.MaxPeers, 32)
	c.MaxPerAddress = cmp.Or(c.MaxPerAddress, 16)
	c.Channels = cmp.Or(c.Channels, maxChannels)
	c.MaxMessage = cmp.Or(c.MaxMessage, 64<<10)
	c.Buffer = cmp.Or(c.Buffer, max(4*c.MaxMessage, 256<<10))
	c.PacketRate = cmp.Or(c.PacketRate, 2000)
	c.Timeout = cmp.Or(c.Timeout, 10*time.Second)
	return c, cmp.Or(
		within("MaxPeers", c.MaxPeers, 1, 2048),
		within("MaxPerAddress", c.MaxPerAddress, 1, 2048),
		within("Channels", c.Channels, 1, maxChannels),
		within("MaxMessage", c.MaxMessage, 1, 4<<20),
		within("Buffer", c.Buffer, max(2*c.MaxMessage, 4096), 64<<20),
		within("PacketRate", c.PacketRate, 10, 1e6),
		within("Timeout", c.Timeout, time.Second, time.Hour),
	)
}

func within[T int | time.Duration](name string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("enet: Config.%s is %v: it must be from %v to %v", name, value, least, most)
	}
	return nil
}

// The causes of a failed call, or of a connection's end.
var (
	ErrNotConnected = errors.New("enet: not connected")
	ErrFull         = errors.New("enet: the host is full")
	ErrTooLarge     = errors.New("enet: message too large")
	ErrBusy         = errors.New("enet: the peer is not keeping up")
	ErrTimeout      = errors.New("enet: the peer stopped answering")
	ErrProtocol     = errors.New("enet: the peer broke the protocol")
)

// The codes with which a host disconnects a peer of its own accord. All others are the program's to give meaning to.
const (
	// CodeFull refuses a connection past Config.MaxPeers or Config.MaxPerAddress.
	CodeFull = 0xE001
	// CodeViolation ends one that passed a limit on size, or broke the protocol.
	CodeViolation = 0xE002
)
