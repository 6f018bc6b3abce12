package blackbox

import (
	"slices"
	"testing"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/testing/fuzztest"
	"github.com/riposte-net/riposte/ripostetest"
	"github.com/riposte-net/riposte/transport"
)

// A message is a byte that picks its channel, a byte of length, and so many bytes.
func messages(data []byte, deliver func(channel byte, message []byte)) {
	for len(data) >= 2 {
		n := min(int(data[1]), len(data)-2)
		deliver(data[0], data[2:2+n])
		data = data[2+n:]
	}
}

func seedMessages(f *testing.F) {
	fuzztest.LimitMinimizing(f)
	for kind := range byte(12) {
		f.Add([]byte{0, 9, kind, 0x21, 0xff, 0x03, 0x55, 0x01, 0, 0, 0})
	}
	for channel := range byte(6) {
		f.Add(append([]byte{channel, 40}, slices.Repeat([]byte{0x55, 0x03, 0xff, 0x01}, 10)...))
	}
}

func fuzzedMatch(t *testing.T) *match {
	m := ripostetest.NewMatch(silent{t}, newGame(), ripostetest.Players(2), ripostetest.Audit(nil),
		ripostetest.Config(riposte.AuthorityConfig{Report: func(error) {}}))
	m.Authority().TraceCorrections(func(riposte.Correction) {})
	m.Run(50 * time.Millisecond)
	return m
}

type silent struct{ *testing.T }

func (silent) Helper()             {}
func (silent) Logf(string, ...any) {}

// Whatever commands, inputs, receipts and corrections one client sends, the rules see values in range, its runner goes
// no faster, and the other client plays on.
func FuzzAuthorityMessages(f *testing.F) {
	seedMessages(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		m := fuzzedMatch(t)
		messages(data, func(channel byte, message []byte) { forgeMessage(connOf(m.Client(0)), channel, message) })
		m.World().Heard.EmitTo(m.ID(1), number{N: 1})
		heard, before := hear(m, 1), m.Authority().Tick()
		m.Authority().OnTick(func() {
			for from, n := range m.World().Say.All() {
				if from != m.ID(0) || n.N < 0 || n.N > 1<<30 || n.Private > 9 {
					t.Fatalf("the rules got %+v from player %d", n, from)
				}
			}
		})
		m.RunUntil(time.Second, func() bool { return slices.Contains(*heard, 1) })
		ticks := int(m.Authority().Tick() - before)
		if r := trueRunner(m, 0); r.Throws > ticks || max(r.Pos.X, -r.Pos.X) > float64(ticks*speed) {
			t.Fatalf("in %d ticks the runner came to %+v", ticks, r)
		}
	})
}

// Whatever offers, pieces, starts, events, receipts and snapshots a server sends, a client plays on with values in
// range, or ends with an error.
func FuzzClientMessages(f *testing.F) {
	seedMessages(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		m := fuzzedMatch(t)
		conn := *reach[*transport.Conn](m.Authority(), "engine.seats.#.peer.conn", m.ID(0).Seat())
		messages(data, func(channel byte, message []byte) { forgeMessage(conn, channel, message) })
		m.OnFrame(0, func(v *view) {
			for _, n := range v.World.Heard.All() {
				if n.N < 0 || n.N > 1<<30 || n.Private > 9 {
					t.Fatalf("the view got %+v", n)
				}
			}
		})
		m.Run(150 * time.Millisecond)
	})
}
