package inspector

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/transport"
)

func TestBadOrdersAreRefusedWithTheirCause(t *testing.T) {
	m, monitor := monitored(t)
	bot, _ := m.Authority().AddBot("bot")
	m.Step()
	kick := func(context.Context, riposte.PlayerID, string) (string, error) { return "Kicked.", nil }
	site := Site{Matches: func() []Match { return []Match{{"1", monitor, slog.New(slog.DiscardHandler), kick, kick}} }}
	to := func(id riposte.PlayerID, text string) string {
		return fmt.Sprintf(`{"match":"1","player":%d,"text":%q}`, id, text)
	}
	const json = "application/json"
	for _, c := range []struct {
		verb, kind, body string
		status           int
		want             string
	}{
		{"kick", json, to(m.ID(0), ""), http.StatusOK, "Kicked."},
		{"kick", "text/plain", to(m.ID(0), ""), http.StatusUnsupportedMediaType, "must be application/json"},
		{"kick", json, `{"player":-1}`, http.StatusBadRequest, "player"},
		{"kick", json, to(m.ID(0), strings.Repeat("x", maxOrderBytes)), http.StatusBadRequest, "up to 2048 bytes"},
		{"kick", json, to(0, ""), http.StatusNotFound, "player 0 is not in the match"},
		{"ban", json, to(m.ID(0)+1<<12, ""), http.StatusNotFound, "is not in the match"}, // the seat's next player
		{"ban", json, `{"match":"2","player":1}`, http.StatusNotFound, `match "2" is not running`},
		{"ban", json, `{"match":"1","player":1,"name":"Another"}`, http.StatusNotFound, "is not in the match"},
		{"impose", json, to(bot, "bad"), http.StatusUnprocessableEntity, "a bot has no network"},
		{"impose", json, to(m.ID(0), "rtt=soon"), http.StatusUnprocessableEntity, `"rtt=soon"`},
		{"impose", json, to(m.ID(0), "trace=orders_test.go"), http.StatusUnprocessableEntity, "opens no files"},
	} {
		request := httptest.NewRequest(http.MethodPost, "/inspector/"+c.verb, strings.NewReader(c.body))
		request.Header.Set("Content-Type", c.kind)
		reply := httptest.NewRecorder()
		site.Handler().ServeHTTP(reply, request)
		if reply.Code != c.status || !strings.Contains(reply.Body.String(), c.want) {
			t.Errorf("%s %.60s: got %d %s", c.verb, c.body, reply.Code, reply.Body)
		}
	}
}

// roaming is an authority whose players are all at one address, which the test moves.
type roaming struct {
	Authority
	at transport.Addr
}

func (r *roaming) PlayerStats(riposte.PlayerID) (riposte.PlayerStats, bool) {
	return riposte.PlayerStats{Addr: r.at}, true
}

// counting is a link that counts what it is given to send.
type counting struct {
	transport.Link
	sent int
}

func (c *counting) Send(transport.Packet) { c.sent++ }
func (c *counting) Flush() error          { return nil }

func TestImposedConditionsFollowAPlayerAndEndWithTheirSeat(t *testing.T) {
	m, _ := monitored(t)
	home, away := transport.Addr{Via: 1}, transport.Addr{Via: 2}
	authority, wire := &roaming{m.Authority(), home}, new(counting)
	monitor := Live(authority, 60)
	m.Authority().OnTick(monitor.Tick)
	link := monitor.Wrap(wire)
	expect := func(when string, wantHome, wantAway bool) {
		t.Helper()
		m.Step()
		hindered := func(addr transport.Addr) bool {
			before := wire.sent
			link.Send(transport.Packet{Addr: addr})
			return link.Flush() == nil && wire.sent == before
		}
		if h, a := hindered(home), hindered(away); h != wantHome || a != wantAway || monitor.Imposing() != (h || a) {
			t.Errorf("%s: home is hindered %v, away %v, and Imposing is %v", when, h, a, monitor.Imposing())
		}
	}
	expect("at first", false, false)
	monitor.impose(m.ID(0), netsim.Conditions{Down: netsim.Direction{Loss: 1}})
	expect("once imposed", true, false)
	authority.at = away
	expect("after a move", false, true)
	m.Authority().Kick(m.ID(0), "")
	expect("after a kick", false, false)
}
