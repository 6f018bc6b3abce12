package riposte

import (
	"slices"
	"time"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/store"
	"github.com/riposte-net/riposte/transport"
)

// Model returns the model that the authority has adopted, or nil, so that a test can act during a switch.
func (a *Authority[W, I]) Model() *replica.Model { return a.tuner.shared.model }

// ModelOf returns the model of the private data that a seat is sent, or nil.
func (a *Authority[W, I]) ModelOf(seat int) *replica.Model {
	if v := a.tuner.bySeat[seat]; v != nil {
		return v.model
	}
	return nil
}

// Rations reports whether a seat's last snapshot had no room for some rows.
func (a *Authority[W, I]) Rations(seat int) bool {
	p := a.seats[seat].peer
	return p != nil && p.stream != nil && p.stream.Rationed()
}

// ClearPings takes the measured round trips out of the roster. They are public, and rise when a link is full.
func (a *Authority[W, I]) ClearPings() {
	for id := range a.world.roster.All() {
		a.world.roster.Edit(id).pingMillis = 0
	}
}

// Age makes a match that nobody has joined look as if it had run for some time.
func (a *Authority[W, I]) Age(now time.Time, d time.Duration) {
	a.tick, a.origin = Tick(a.rules.ticks(d)), now.Add(-d)
	a.prepare()
}

// Age does the same for a client that has yet to run.
func (c *Client[W, I]) Age(now time.Time, d time.Duration) { c.origin = now.Add(-d) }

// A Forgery is a packet of inputs that an honest client would not send.
type Forgery[I any] struct {
	First, Seen Tick
	Count       int
	Input       I
	Lag, Ahead  int64
	Overreach   bool // sets every bit of the input's first number, whatever its range
}

// Forge queues a forgery.
func (c *Client[W, I]) Forge(f Forgery[I]) error {
	row := make([]int64, len(c.rules.input.Columns))
	c.rules.input.Pack(row, unsafe.Pointer(&f.Input))
	rules, form := c.rules.inputRules, *c.rules.inputRules.Form
	if f.Overreach {
		form.Columns, rules.Form = slices.Clone(form.Columns), &form
		first := &form.Columns[0]
		first.Max = first.Min + 1<<first.Width() - 1
		row[0] = first.Max
	}
	const wrap = 1 << 24 // keeps the outbox's ticks positive, and is lost on the wire
	box := input.NewOutbox(rules, int64(f.First)-1+wrap, int64(f.First)+wrap)
	for range f.Count {
		box.Sample(row, f.Lag, f.Ahead, int64(f.Seen)+wrap)
		box.Commit(1, true)
	}
	var w bitpack.Writer
	c.session.received.WriteAck(&w)
	box.Write(&w, 0)
	return c.link.Conn().Send(stateChannel, w.Bytes())
}

// ForgeCorrection queues the report of a correction that never was.
func (c *Client[W, I]) ForgeCorrection(tick Tick, d store.Difference) {
	t := tracer{tick: int64(tick), differences: []store.Difference{d}}
	t.write(&c.writer, c.predicted.tables)
	_ = c.link.Conn().Send(correctionChannel, c.writer.Bytes())
}

// Claim makes a client that has yet to connect say that it is resuming a seat.
func (c *Client[W, I]) Claim(seat PlayerID) error {
	c.hello.resumes = seat
	return c.connect()
}

// Impersonate makes a client predict as if it were another player.
func (c *Client[W, I]) Impersonate(id PlayerID) { c.session.me, c.view.Me = id, id }

// SpoilView changes the view's rows as no game can.
func (c *Client[W, I]) SpoilView(spoil func(*W)) {
	c.viewed.enter(ruling, 0)
	spoil(&c.viewed.state)
	c.viewed.enter(viewing, c.session.me)
}

// SkipReconciling makes the client take its prediction to start from the newest snapshot, which it does not.
func (c *Client[W, I]) SkipReconciling(now time.Time) {
	c.listen(now)
	c.session.confirmed = c.session.whole
}

var channels = []transport.Channel{
	controlChannel, stateChannel, levelChannel, correctionChannel, signalChannel, legacyChannel,
}

// ForgeMessage queues any bytes on one of the match's channels.
func (c *Client[W, I]) ForgeMessage(channel byte, message []byte) {
	_ = c.link.Conn().Send(channels[int(channel)%len(channels)], message)
}

// ForgeMessage does the same toward a player.
func (a *Authority[W, I]) ForgeMessage(to PlayerID, channel byte, message []byte) {
	_ = a.seatOf(to).peer.conn.Send(channels[int(channel)%len(channels)], message)
}
