package riposte

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Player is someone who has a seat.
type Player struct {
	ID PlayerID
	// Name is at most 32 bytes of printable text. It is the player's own choice, so it is neither unique nor markup.
	Name string
	// Bot is set for a seat that the authority plays.
	Bot bool
	// Ping is the player's round trip, as of a second or two ago.
	Ping time.Duration
}

// Notice announces that a player came or went.
type Notice struct {
	Kind   NoticeKind
	Player PlayerID
	Name   string
	// Reason is why a player was kicked, in up to 120 bytes.
	Reason string
}

// NoticeKind says what a [Notice] announces.
type NoticeKind uint8

// The kinds of notice.
const (
	Joined NoticeKind = iota
	Left
	TimedOut
	Kicked
)

// String returns the words that follow a player's name, such as "joined".
func (k NoticeKind) String() string {
	if words := [...]string{"joined", "left", "timed out", "was kicked"}; int(k) < len(words) {
		return words[k]
	}
	return "did something unknown"
}

const (
	maxPlayerName = 32
	maxReason     = 120
	maxPingMillis = 9999
)

// The roster and its notices are an ordinary table and stream of every world.
type (
	seatRow struct {
		name       string
		bot        bool
		pingMillis int
	}
	noticeRow Notice
)

func (s *seatRow) Describe(f *Fields) {
	String(f, &s.name, maxPlayerName)
	Bool(f, &s.bot)
	Int(f, &s.pingMillis, 0, maxPingMillis)
}

func (n *noticeRow) Describe(f *Fields) {
	Int(f, &n.Kind, Joined, Kicked)
	Who(f, &n.Player)
	String(f, &n.Name, maxPlayerName)
	String(f, &n.Reason, maxReason)
}

func (s seatRow) player(id PlayerID) Player {
	return Player{ID: id, Name: s.name, Bot: s.bot, Ping: time.Duration(s.pingMillis) * time.Millisecond}
}

func (w *world) players(yield func(Player) bool) {
	w.roster.all(func(id PlayerID, s seatRow) bool { return yield(s.player(id)) })
}

func (w *world) findPlayer(id PlayerID) (Player, bool) {
	if s, ok := w.roster.Get(id); ok {
		return s.player(id), true
	}
	return Player{}, false
}

func (w *world) appendNotices(to []Notice) []Notice {
	for _, n := range w.notices.All() {
		to = append(to, Notice(n))
	}
	return to
}

// printable returns the start of some text, without whatever could break a line or turn the text around it.
func printable(text string, limit int) string {
	const zeroWidthJoiner, zeroWidthNonJoiner = '\u200d', '\u200c' // emoji and Persian need them
	var b strings.Builder
	for _, r := range strings.TrimSpace(strings.ToValidUTF8(text, "")) {
		if unicode.IsSpace(r) {
			r = ' '
		}
		if b.Len()+utf8.RuneLen(r) > limit {
			break
		}
		if unicode.IsGraphic(r) || r == zeroWidthJoiner || r == zeroWidthNonJoiner {
			b.WriteRune(r)
		}
	}
	return strings.TrimSpace(b.String())
}
