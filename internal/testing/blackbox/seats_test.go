package blackbox

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/transport"
)

func TestJoinsAndLeavesAreAnnouncedToEveryone(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net(badNet),
		ripostetest.Config(riposte.AuthorityConfig{Grace: -1}))
	m.Run(time.Second)
	var got []riposte.Notice
	m.OnFrame(0, func(v *view) { got = append(got, v.Notices()...) })

	var want []riposte.Notice
	for _, leave := range []struct {
		kind   riposte.NoticeKind
		reason string
		do     func(player int)
	}{
		{riposte.Left, "", func(p int) { m.Client(p).Close() }},
		{riposte.Kicked, "rude", func(p int) { m.Authority().Kick(m.ID(p), "rude") }},
		{riposte.TimedOut, "", func(p int) { m.Freeze(p, time.Hour) }},
	} {
		p := m.Dial(newGame(), riposte.ClientConfig{Name: " Zoë\n\u202e\x1b "})
		m.RunUntil(5*time.Second, func() bool { return m.ID(p) != 0 })
		if slices.ContainsFunc(want, func(n riposte.Notice) bool { return n.Player == m.ID(p) }) || m.ID(p).Seat() != 1 {
			t.Fatalf("the newcomer should have the free seat and a new id, not %d", m.ID(p))
		}
		m.World().Crates.SpawnFor(m.ID(p), crate{})
		leave.do(p)
		want = append(want, riposte.Notice{Kind: riposte.Joined, Player: m.ID(p), Name: "Zoë"},
			riposte.Notice{Kind: leave.kind, Player: m.ID(p), Name: "Zoë", Reason: leave.reason})
		m.RunUntil(15*time.Second, func() bool { return len(got) >= len(want) })
		m.Run(time.Second)
		if m.View(0).Runners.Len() != 1 || m.View(0).Crates.Len() != 0 {
			t.Errorf("a player who %v left rows behind", leave.kind)
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v\nwant %v", got, want)
	}
}

func TestRefusalSaysWhy(t *testing.T) {
	withSource := func(text string) *game {
		g := newGame()
		g.Source = []fs.FS{fstest.MapFS{"rules.go": {Data: []byte(text)}}}
		return g
	}
	const rules = "const jump = 3\n"
	otherSchema, otherGame := withSource(rules), withSource(rules)
	otherSchema.Configure = func(w *world) { w.Crates.SetLimit(7) }
	otherGame.Name = "chess"
	otherSeats := withSource(rules)
	otherSeats.MaxSpectators = 3
	m := ripostetest.NewMatch(t, withSource(rules), ripostetest.Net("rtt=100ms"),
		ripostetest.Config(riposte.AuthorityConfig{Password: "open", MaxPlayers: 2}))

	for _, c := range []struct {
		game     *game
		password string
		want     error
		text     string
	}{
		{otherGame, "open", transport.ErrVersion, "version"},
		{otherSchema, "open", transport.ErrVersion, "another schema"},
		{otherSeats, "open", transport.ErrVersion, "another schema"},
		{withSource("const jump = 4\n"), "open", transport.ErrVersion, "another rules version"},
		{withSource(rules), "shut", transport.ErrPassword, "password"},
		{withSource("const jump = 3\r\n"), "open", nil, ""},
		{withSource(rules), "open", transport.ErrFull, "the match is full (2 of 2)"},
	} {
		p := m.Dial(c.game, riposte.ClientConfig{Password: c.password})
		m.RunUntil(time.Second, func() bool { return m.Client(p).Err() != nil || m.ID(p) != 0 })
		if err := m.Client(p).Err(); !errors.Is(err, c.want) || err != nil && !strings.Contains(err.Error(), c.text) {
			t.Errorf("got %v, want %v with %q", err, c.want, c.text)
		}
	}
}

func TestBotPlaysUntilAPersonNeedsItsSeat(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Config(riposte.AuthorityConfig{MaxPlayers: 2}))
	id, err := m.Authority().AddBot("Robin")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := m.Authority().AddBot("Third"); !errors.Is(err, transport.ErrFull) {
		t.Errorf("a bot in a full match got %v", err)
	}
	m.Run(time.Second)
	r, _ := m.View(0).Runners.Get(id)
	if p, _ := m.Frame(0).Player(id); r.Pos.Len() == 0 || p != (riposte.Player{ID: id, Name: "Robin", Bot: true}) {
		t.Errorf("the bot is %+v, at %v", p, r.Pos)
	}
	m.Join()
	for p := range m.Authority().Players() {
		if p.Bot {
			t.Errorf("%s still has a seat", p.Name)
		}
	}
	mustConverge(t, m)
}

func TestClosingTheMatchTellsThePlayersWhy(t *testing.T) {
	m := ripostetest.NewMatch(t, newGame(), ripostetest.Net(badNet))
	m.Authority().Close("bedtime")
	m.RunUntil(5*time.Second, m.Authority().Done)
	if err := m.Client(0).Err(); err == nil || !strings.Contains(err.Error(), "bedtime") || m.Frame(0) != nil {
		t.Fatalf("the client's error is %v", err)
	}
}
