package riposte

import (
	"iter"
	"time"

	"github.com/riposte-net/riposte/internal/text"
)

// Player is someone who has a seat.
type Player struct {
	ID PlayerID
	// Name is at most 32 bytes of printable text. It is the player's own choice, so it is neither unique nor markup.
	Name string
	// Bot is set for a seat that the authority plays.
	Bot bool
	// Spectator is set for someone who only watches.
	Spectator bool
	// Away is set while the player has lost their connection and the seat is kept. Their rows stay, and Predict goes on
	// running for them, with their controls at rest.
	Away bool
	// Ping is the player's round trip, as of a second or two ago.
	Ping time.Duration
}

// Notice announces that a player came or went.
type Notice struct {
	Kind      NoticeKind
	Player    PlayerID
	Name      string
	Spectator bool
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
	Dropped // the connection is lost, and the seat is kept
	Resumed
)

// String returns the words that follow a player's name, such as "joined".
func (k NoticeKind) String() string {
	words := [...]string{"joined", "left", "timed out", "was kicked", "lost the connection", "is back"}
	if int(k) < len(words) {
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
		bot, away  bool
		pingMillis int
	}
	noticeRow Notice
)

func (s *seatRow) Describe(f *Fields) {
	String(f, &s.name, maxPlayerName)
	Bool(f, &s.bot)
	Bool(f, &s.away)
	Int(f, &s.pingMillis, 0, maxPingMillis)
}

func (n *noticeRow) Describe(f *Fields) {
	Int(f, &n.Kind, Joined, Resumed)
	Who(f, &n.Player)
	String(f, &n.Name, maxPlayerName)
	Bool(f, &n.Spectator)
	String(f, &n.Reason, maxReason)
}

func (w *world) playerOf(id PlayerID, s seatRow) Player {
	return Player{
		ID: id, Name: s.name, Bot: s.bot, Spectator: id.Seat() >= w.rules.maxPlayers, Away: s.away,
		Ping: time.Duration(s.pingMillis) * time.Millisecond,
	}
}

// listed ranges over the players, or the spectators. It returns a literal, since a loop over a method value allocates.
func (w *world) listed(spectators bool) iter.Seq[Player] {
	return func(yield func(Player) bool) {
		w.roster.all(func(id PlayerID, s seatRow) bool {
			p := w.playerOf(id, s)
			return p.Spectator != spectators || yield(p)
		})
	}
}

func (w *world) findPlayer(id PlayerID) (Player, bool) {
	if s, ok := w.roster.Get(id); ok {
		return w.playerOf(id, s), true
	}
	return Player{}, false
}

func (w *world) appendNotices(to []Notice) []Notice {
	for _, n := range w.notices.All() {
		to = append(to, Notice(n))
	}
	return to
}

// Printable makes a player's text safe to show, as is done to their name. It returns one line of up to limit bytes, cut
// between characters, without what could steer a terminal or turn the text around it. Markup stays.
func Printable(typed string, limit int) string { return text.Printable(typed, limit) }
