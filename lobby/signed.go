package lobby

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// Tickets and grants share a layout. Numbers are big-endian.
//
//	kind       1   'T' or 'G'
//	flag       1   a ticket's Spectator, a grant's Migrate
//	key       32   the player's or the host's
//	numbers   16   a ticket's expiry in Unix milliseconds and zero; a grant's epoch and its host's tab
//	match      8   its id
//	tail    0-64   a ticket's account; a grant's HostKey
//	signature 64   Ed25519, of all the above

// IDLength is the length of a match's id at a lobby.
const IDLength = 8

const signedHeader = 2 + 32 + 16 + IDLength

// MaxTicket is the most bytes in a signed ticket.
const MaxTicket = signedHeader + MaxText + ed25519.SignatureSize

// A Key is a lobby's public key, by which its tickets and grants are checked. The zero value is no key.
type Key [ed25519.PublicKeySize]byte

// String returns the key as 43 characters of URL-safe base64.
func (k Key) String() string { return base64.RawURLEncoding.EncodeToString(k[:]) }

// MarshalText returns the same text as String.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (k *Key) UnmarshalText(text []byte) error { return (*transport.PublicKey)(k).UnmarshalText(text) }

// A Ticket lets one key into one match for a short while. It is no secret: the handshake proves the key.
type Ticket struct {
	Match  string
	Player transport.PublicKey
	// Account is who the studio's hook took the player for, or empty.
	Account   string
	Spectator bool
	// Expires is by the lobby's clock.
	Expires time.Time
}

// A Grant names the host of one epoch of a match.
type Grant struct {
	Match   string
	Epoch   uint64
	Host    Peer
	HostKey transport.PublicKey
	Migrate bool
}

// Grant returns the grant that vouches for the match's host.
func (m Match) Grant() Grant { return Grant{m.ID, m.Epoch, m.Host, m.HostKey, m.Listing.Migrate} }

type signed struct {
	kind          byte
	flag          bool
	key           transport.PublicKey
	first, second uint64
	match, tail   string
}

// Sign returns the ticket as a player presents it.
func (t Ticket) Sign(key ed25519.PrivateKey) []byte {
	return signed{'T', t.Spectator, t.Player, uint64(t.Expires.UnixMilli()), 0, t.Match, t.Account}.sign(key)
}

// Sign returns the grant as a lobby sends it.
func (g Grant) Sign(key ed25519.PrivateKey) []byte {
	return signed{'G', g.Migrate, g.Host.Key, g.Epoch, g.Host.Tab, g.Match, string(g.HostKey[:])}.sign(key)
}

// OpenTicket returns a ticket that this lobby signed, expired or not.
func (k Key) OpenTicket(data []byte) (Ticket, error) {
	s, ok := k.open('T', data)
	if !ok {
		return Ticket{}, ErrForbidden.Because("the ticket is not from this match's lobby")
	}
	return Ticket{s.match, s.key, s.tail, s.flag, time.UnixMilli(int64(s.first))}, nil
}

// OpenGrant returns a grant that this lobby signed.
func (k Key) OpenGrant(data []byte) (Grant, error) {
	s, ok := k.open('G', data)
	if !ok || len(s.tail) != len(transport.PublicKey{}) {
		return Grant{}, ErrForbidden.Because("the grant is not from this lobby")
	}
	return Grant{s.match, s.first, Peer{s.key, s.second}, transport.PublicKey([]byte(s.tail)), s.flag}, nil
}

func (s signed) sign(key ed25519.PrivateKey) []byte {
	data := make([]byte, signedHeader, MaxTicket)
	data[0] = s.kind
	if s.flag {
		data[1] = 1
	}
	copy(data[2:], s.key[:])
	binary.BigEndian.PutUint64(data[34:], s.first)
	binary.BigEndian.PutUint64(data[42:], s.second)
	copy(data[50:], s.match)
	data = append(data, s.tail...)
	return append(data, ed25519.Sign(key, data)...)
}

func (k Key) open(kind byte, data []byte) (signed, bool) {
	end := len(data) - ed25519.SignatureSize
	// Anyone can sign for the zero key, which is a point of small order.
	if k == (Key{}) || end < signedHeader || len(data) > MaxTicket || data[0] != kind ||
		!ed25519.Verify(k[:], data[:end], data[end:]) {
		return signed{}, false
	}
	return signed{
		kind, data[1] == 1, transport.PublicKey(data[2:34]),
		binary.BigEndian.Uint64(data[34:]), binary.BigEndian.Uint64(data[42:]),
		string(data[50:signedHeader]), string(data[signedHeader:end]),
	}, true
}
