package wire

import (
	"errors"
	"strconv"
	"strings"

	"github.com/riposte-net/riposte/transport"
)

// A Peer is one running client or host: a key, and a number that tells apart those who share it, as a browser's tabs
// do.
type Peer struct {
	Key transport.PublicKey
	Tab uint64
}

// String returns the key, a dot and the tab.
func (p Peer) String() string { return p.Key.String() + "." + strconv.FormatUint(p.Tab, 10) }

// MarshalText returns the same text as String.
func (p Peer) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (p *Peer) UnmarshalText(text []byte) error { return p.Parse(string(text)) }

// Parse reads what String wrote.
func (p *Peer) Parse(text string) (err error) {
	key, tab, _ := strings.Cut(text, ".")
	p.Tab, err = strconv.ParseUint(tab, 10, 64)
	if err != nil {
		return errors.New("a peer must be a key, a dot and a number")
	}
	return p.Key.UnmarshalText([]byte(key))
}
