package lobby

import (
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/internal/text"
)

const (
	// MaxText is the most bytes in a listing's game, name, mode, map, region or password. Its other texts may have 256.
	MaxText = 64
	// IDLength is the length of a match's id at a lobby.
	IDLength = wire.IDLength
)

// A Listing is what a host says of its match. None of it is verified, so show it as text.
type Listing struct {
	Name   string `json:"name"`
	Mode   string `json:"mode,omitempty"`
	Map    string `json:"map,omitempty"`
	Region string `json:"region,omitempty"`
	// Seats is the most people who can play, up to 4,095. It is required.
	Seats int `json:"seats"`
	// Bots counts the host's bots, which give way to people.
	Bots int `json:"bots,omitempty"`
	// Address is a HOST:PORT at which native players reach the host directly, without ICE. With no HOST, as in ":7777",
	// a lobby fills in the address that the host's socket came from.
	Address string `json:"address,omitempty"`
	// Page is an http or https page that plays this match, for a lobby that has none for the game. With no host, as in
	// "http://:7777/", it is filled in as Address is.
	Page string `json:"page,omitempty"`
	// Grows says that the host lists another match when this one is full, so a quick match waits for that.
	Grows bool `json:"grows,omitempty"`
	// Closing says that the match takes no new players, whatever its seats.
	Closing bool `json:"closing,omitempty"`

	// The rest is fixed when the match is first listed.

	// Game is the game's name. It is required.
	Game string `json:"game"`
	// Version tells apart builds that cannot play together. It is usually the game's fingerprint.
	Version string `json:"version,omitempty"`
	// Private keeps the match out of lists and quick matches, so that only its id leads to it.
	Private bool `json:"private,omitempty"`
	// Password, if there is one, is asked of those who join, and keeps the match out of quick matches.
	Password string `json:"password,omitempty"`
	// Migrate lets a successor take the match over when its host is lost.
	Migrate bool `json:"migrate,omitempty"`
	// Dedicated says that the host does not play, so no seat is reserved for it. Unless the match is private or
	// migrates, its id then follows from the host's key and tab, and links to it outlast a restart.
	Dedicated bool `json:"dedicated,omitempty"`
}

// Check returns an error that is [ErrInvalid] if the listing is past a limit.
func (l Listing) Check() error {
	for _, field := range []struct {
		name, text string
		most       int
	}{
		{"game", l.Game, MaxText}, {"name", l.Name, MaxText}, {"mode", l.Mode, MaxText}, {"map", l.Map, MaxText},
		{"region", l.Region, MaxText}, {"password", l.Password, MaxText},
		{"version", l.Version, wire.MaxLong}, {"address", l.Address, wire.MaxLong}, {"page", l.Page, wire.MaxLong},
	} {
		if len(field.text) > field.most {
			return wire.CodeInvalid.Because("the listing's %s is %d bytes, and the limit is %d",
				field.name, len(field.text), field.most)
		}
		if !utf8.ValidString(field.text) || strings.ContainsFunc(field.text, text.Disruptive) {
			return wire.CodeInvalid.Because("the listing's %s must be UTF-8 with no control characters", field.name)
		}
	}
	switch {
	case l.Game == "":
		return wire.CodeInvalid.Because("the listing names no game")
	case l.Seats < 1 || l.Seats > wire.MaxSeats:
		return wire.CodeInvalid.Because("a listing's seats must be from 1 to %d, not %d", wire.MaxSeats, l.Seats)
	case l.Bots < 0 || l.Bots > wire.MaxSeats:
		return wire.CodeInvalid.Because("a listing's bots must be from 0 to %d, not %d", wire.MaxSeats, l.Bots)
	case l.Address != "" && !isAddress(l.Address):
		return wire.CodeInvalid.Because("the listing's address %q is not HOST:PORT", l.Address)
	case l.Page != "" && !isPage(l.Page):
		return wire.CodeInvalid.Because("the listing's page %q is not an http or https URL", l.Page)
	}
	return nil
}

func isAddress(text string) bool {
	u, err := url.Parse("//" + text)
	if err != nil || u.Host != text {
		return false
	}
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	return err == nil && port != 0
}

func isPage(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && u.User == nil
}

// Revised returns next, but for the fields that were fixed when l was listed.
func (l Listing) Revised(next Listing) Listing {
	next.Game, next.Version, next.Password = l.Game, l.Version, l.Password
	next.Private, next.Migrate, next.Dedicated = l.Private, l.Migrate, l.Dedicated
	return next
}
