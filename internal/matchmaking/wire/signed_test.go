package wire_test

import (
	"bytes"
	"crypto/ed25519"
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/internal/testing/fuzztest"
	"github.com/riposte-net/riposte/transport"
)

var (
	signer   = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize))
	stranger = ed25519.NewKeyFromSeed(bytes.Repeat([]byte{2}, ed25519.SeedSize))
	lobbyKey = transport.PublicKey(signer.Public().(ed25519.PublicKey))
)

// sized cuts or pads text to a length.
func sized(text []byte, n int) []byte { return slices.Concat(text, make([]byte, n))[:n] }

// edited returns data with a patch XORed in from a place on, which may lengthen it, and with its end then cut off.
func edited(data, patch []byte, at, cut uint8) []byte {
	data = sized(data, max(len(data), int(at)+len(patch)))
	for i, b := range patch {
		data[int(at)+i] ^= b
	}
	return data[:max(0, len(data)-int(cut))]
}

func addEdits(f *testing.F) {
	fuzztest.LimitMinimizing(f)
	for _, at := range []uint8{0, 1, 2, 34, 42, 50, 58, 100, 200} {
		f.Add([]byte("K7Q2M9XD"), bytes.Repeat([]byte("k"), 32), uint64(1)<<50, at%4 == 0, []byte{'T' ^ 'G'}, at, at%2)
	}
}

// A ticket opens as it was signed, admits its own player alone, and is refused after any change.
func FuzzTicket(f *testing.F) {
	addEdits(f)
	f.Fuzz(func(t *testing.T, match, text []byte, number uint64, flag bool, patch []byte, at, cut uint8) {
		want := wire.Ticket{
			Match: string(sized(match, wire.IDLength)), Player: transport.PublicKey(sized(text, 32)),
			Account: string(text[:min(len(text), wire.MaxAccount)]), Spectator: flag, Expires: time.UnixMilli(int64(number)),
		}
		data := want.Sign(signer)
		if got, err := wire.OpenTicket(lobbyKey, data); err != nil || got != want {
			t.Fatalf("%+v opened as %+v (%v)", want, got, err)
		}
		if grant, err := wire.OpenGrant(lobbyKey, data); err == nil {
			t.Fatalf("a ticket opened as the grant %+v", grant)
		}
		gate := wire.Gate{Lobby: lobbyKey, Match: want.Match}
		other := transport.PublicKey(sized(patch, 32))
		if _, err := gate.Admit(data, other, true); err == nil && other != want.Player {
			t.Fatalf("%+v admitted %v", want, other)
		}
		for _, forged := range [][]byte{edited(data, patch, at, cut), patch, want.Sign(stranger)} {
			if got, err := wire.OpenTicket(lobbyKey, forged); err == nil && !bytes.Equal(got.Sign(signer), forged) {
				t.Fatalf("%x was never signed, and opened as %+v", forged, got)
			}
		}
	})
}

// A grant opens as it was signed, and is refused after any change.
func FuzzGrant(f *testing.F) {
	addEdits(f)
	f.Fuzz(func(t *testing.T, match, text []byte, number uint64, flag bool, patch []byte, at, cut uint8) {
		want := wire.Grant{
			Match: string(sized(match, wire.IDLength)), Epoch: number, Migrate: flag,
			Host:    wire.Peer{Key: transport.PublicKey(sized(text, 32)), Tab: ^number},
			HostKey: transport.PublicKey(sized(patch, 32)),
		}
		data := want.Sign(signer)
		if got, err := wire.OpenGrant(lobbyKey, data); err != nil || got != want {
			t.Fatalf("%+v opened as %+v (%v)", want, got, err)
		}
		if ticket, err := wire.OpenTicket(lobbyKey, data); err == nil {
			t.Fatalf("a grant opened as the ticket %+v", ticket)
		}
		for _, forged := range [][]byte{edited(data, patch, at, cut), patch, want.Sign(stranger)} {
			if got, err := wire.OpenGrant(lobbyKey, forged); err == nil && !bytes.Equal(got.Sign(signer), forged) {
				t.Fatalf("%x was never signed, and opened as %+v", forged, got)
			}
		}
	})
}

// To Ed25519 the zero key is a point of order 4, for which one message in four has a signature of zeros.
func TestTheZeroKeyOpensNothing(t *testing.T) {
	for n := range int64(64) {
		data := wire.Ticket{Match: "K7Q2M9XD", Expires: time.UnixMilli(n)}.Sign(signer)
		clear(data[len(data)-ed25519.SignatureSize:])
		if ticket, err := wire.OpenTicket(transport.PublicKey{}, data); err == nil {
			t.Fatalf("an unsigned ticket opened as %+v", ticket)
		}
	}
}
