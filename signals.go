package riposte

import (
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/riposte-net/riposte/transport"
)

// Signals is a field of a world for streams that keep their own time, such as speech and tracked poses. A signal is a
// few bytes that go out with the next packet and are handled as they arrive, so they wait in none of the buffers that
// line up ticks. It may be lost or overtaken, and never comes twice. Packages vr and voice are built on it.
type Signals struct {
	line signalLine
}

// Signal is what one call of Send or SendTo sent.
type Signal struct {
	// From is the sender's connection on the authority, so it cannot be forged. On a client it is whom SendTo named.
	From PlayerID
	// Data is valid only during the call.
	Data []byte
	// At is when it arrived, on the clock of [Signals.Now].
	At time.Duration
}

// SignalConfig says what becomes of signals.
type SignalConfig struct {
	// Rate is the bytes a second that the authority takes from each player, where a signal counts as 16 bytes more than
	// its data. A second's worth may come at once, and the excess is dropped. The default is 16,000.
	Rate int
	// OnAuthority runs between ticks, and may do what Step may.
	OnAuthority func(Signal)
	// OnClient runs on the view's world, whether or not frames are being drawn.
	OnClient func(Signal)
}

// MaxSignal is the most bytes that a signal holds.
const MaxSignal = 1000

const (
	defaultSignalRate = 16000
	signalCost        = 16
)

// A signal is a byte for its line, the player as a varint if it is from the authority, and its data.
var signalChannel = transport.Unreliable(1)

type signalLine struct {
	SignalConfig
	name    string
	world   *world
	number  int
	message []byte // scratch
}

func (s *Signals) bind(w *world, name string) error {
	s.line = signalLine{SignalConfig: SignalConfig{Rate: defaultSignalRate}, name: name, world: w, number: len(w.lines)}
	w.lines = append(w.lines, &s.line)
	return nil
}

// Configure must be called from Game.Configure.
func (s *Signals) Configure(config SignalConfig) {
	if config.Rate <= 0 {
		config.Rate = defaultSignalRate
	}
	if l := &s.line; l.world.configurable(l.name) {
		l.SignalConfig = config
	}
}

// Now returns the time on a steady clock of this copy of the world: that of the latest frame or packet on a client, and
// of the tick on the authority. It has no meaning to another copy.
func (s *Signals) Now() time.Duration { return s.line.world.clock }

// OnAuthority reports whether this copy of the world is the authority's, which is also what its bots see.
func (s *Signals) OnAuthority() bool { return s.line.world.isAuthority }

// Send sends a signal to the authority, from the player whose view this world is.
func (s *Signals) Send(data []byte) error {
	l, w := &s.line, s.line.world
	if w.phase != viewing || w.player == 0 {
		return errors.New(l.name + ": only a player's view sends a signal to the authority")
	}
	if len(data) > MaxSignal {
		return fmt.Errorf("%s: %w: a signal of %d bytes is over the limit of %d",
			l.name, transport.ErrTooLarge, len(data), MaxSignal)
	}
	w.signal(l, 0, w.player, data)
	return nil
}

// SendTo sends a signal from the authority to a player, in the name of another or of player 0. It is dropped if the
// receiver is a bot or away, or if their link is full.
func (s *Signals) SendTo(to, from PlayerID, data []byte) {
	switch l, w := &s.line, s.line.world; {
	case !w.isAuthority || w.phase != ruling:
		w.mistakes.add(l.name, "had SendTo called outside the authority's rules: do that in Step or OnAuthority")
	case len(data) > MaxSignal:
		w.mistakes.add(l.name, "was given a signal of more than 1,000 bytes, which was dropped")
	case to != 0:
		w.signal(l, to, from, data)
	}
}

func handle(f func(Signal), s Signal) {
	if f != nil {
		f(s)
	}
}

// sendSignal takes a bot's signal if it is to nobody, and otherwise sends one to a player.
func (a *Authority[W, I]) sendSignal(l *signalLine, to, from PlayerID, data []byte) {
	if w := a.world; to == 0 {
		w.enter(ruling, 0)
		handle(l.OnAuthority, Signal{From: from, Data: data, At: w.clock})
		w.enter(viewing, from)
		return
	}
	s := a.seatOf(to)
	if s == nil || s.peer == nil || s.peer.stream == nil {
		return
	}
	// Signals come out of the next snapshot's budget, and may take all of it.
	if p := s.peer; p.signalled <= p.conn.Budget(a.rules.duration(float64(a.rules.interval))) {
		l.message = append(binary.AppendUvarint(append(l.message[:0], byte(l.number)), uint64(from)), data...)
		_ = p.conn.Send(signalChannel, l.message) // it may always be lost
		p.signalled += len(l.message)
	}
}

func (c *Client[W, I]) sendSignal(l *signalLine, _, _ PlayerID, data []byte) {
	if c.session != nil {
		l.message = append(append(l.message[:0], byte(l.number)), data...)
		_ = c.link.Conn().Send(signalChannel, l.message) // it may always be lost
	}
}

// lineOf splits a message into its line and the rest.
func (w *world) lineOf(message []byte) (*signalLine, []byte, error) {
	if len(message) == 0 || int(message[0]) >= len(w.lines) {
		return nil, nil, errUnknownMessage
	}
	return w.lines[message[0]], message[1:], nil
}

func (a *Authority[W, I]) hearSignal(p *peer, m transport.Message) error {
	l, data, err := a.world.lineOf(m.Data)
	if err != nil || len(data) > MaxSignal {
		return errUnknownMessage
	}
	rate := float64(l.Rate)
	if p.stream != nil && p.signals[l.number].take(m.At, float64(len(data)+signalCost), rate, rate) {
		handle(l.OnAuthority, Signal{From: p.id, Data: data, At: min(a.rules.duration(a.moment(m.At)), a.world.clock)})
	}
	return nil
}

func (c *Client[W, I]) hearSignal(m transport.Message) error {
	l, data, err := c.viewed.lineOf(m.Data)
	from, n := binary.Uvarint(data)
	if err != nil || n <= 0 {
		return errUnknownMessage
	}
	if c.session != nil {
		handle(l.OnClient, Signal{From: PlayerID(from), Data: data[n:], At: min(m.At.Sub(c.origin), c.viewed.clock)})
	}
	return nil
}
