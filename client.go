package riposte

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/schema"
	"github.com/riposte-net/riposte/transport"
)

// ClientConfig holds what a player needs to join a match.
type ClientConfig struct {
	// Server is where the client's packets go.
	Server transport.Addr
	// ServerKey is the key that the server must prove. If it is zero, the client takes the key that it is shown.
	ServerKey transport.PublicKey
	// Key is the player's identity. If it is zero, a fresh one is made.
	Key transport.Key
	// Tab tells apart the clients that have one Key. One with the same Key and Tab as another takes over its seat, as a
	// reloaded page should. If it is zero, a fresh one is drawn.
	Tab uint64
	// Name is what the others call the player. It is cut to 32 bytes of printable text.
	Name     string
	Password string
	// Spectate asks to watch, in a game that has MaxSpectators.
	Spectate bool
	Drawing  Drawing
	// Timeout ends a connection that has been silent this long. A client that had a seat then makes new ones, for as long
	// as the authority keeps it. The default is 10 seconds.
	Timeout time.Duration
	// Rand is the source of keys. The default is crypto/rand; a seeded source is for tests, and keeps no secret.
	Rand io.Reader
	// Report is told of each mistake in the game's rules, such as a value out of range, the first time it is made.
	Report func(error)
}

// ClientStats describes a client's connection, and how smooth its view has been.
type ClientStats struct {
	transport.Stats
	// Snapshots counts those that arrived whole, and Corrections those of them that moved a predicted row.
	Snapshots, Corrections uint64
	// Frames counts those that had a view, and StalledFrames those of them that were past the newest snapshot.
	Frames, StalledFrames uint64
	// LongestGap is the longest wait from one snapshot to the next.
	LongestGap time.Duration
	// InputLead is how far past the newest snapshot the player is predicted, and ViewDelay how far before it the others
	// are drawn.
	InputLead, ViewDelay time.Duration
}

// Client is one player's end of a match.
//
// In each frame, hand it the packets that have arrived with Receive, call Frame and draw the view, and then Flush.
type Client[W, I any] struct {
	game  *Game[W, I]
	rules *rules
	link  *transport.Client
	err   error

	dial    transport.ClientConfig
	hello   hello
	grace   time.Duration
	lostAt  time.Time // zero unless it is resuming
	drawing Drawing

	// The view's world is what the player sees. The predicted one is what Predict runs on.
	viewed, predicted *instance[W]
	view              View[W]
	events            eventQueue

	offer   levelHash
	levels  []openLevel // the latest few
	session *session[W, I]

	epoch  time.Time
	stats  ClientStats
	reader bitpack.Reader
	writer bitpack.Writer
}

type openLevel struct {
	hash  levelHash
	value any
}

const keptLevels = 4

// NewClient starts to join a match.
func NewClient[W, I any](game *Game[W, I], config ClientConfig) (*Client[W, I], error) {
	r, viewed, err := game.compile(config.Report)
	if err != nil {
		return nil, err
	}
	predicted, err := game.newWorld(r, viewed.mistakes)
	if err != nil {
		return nil, err
	}
	c := &Client[W, I]{game: game, rules: r, drawing: config.Drawing, viewed: viewed, predicted: predicted}
	if c.dial, c.hello, err = config.dialing(r); err == nil {
		err = c.connect()
	}
	if err != nil {
		return nil, err
	}
	c.view = View[W]{World: &viewed.state, world: &viewed.world}
	c.levels = []openLevel{{value: viewed.level.value}} // an authority that has set no level offers the zero hash
	viewed.command, viewed.signal = c.sendCommand, c.sendSignal
	return c, nil
}

// dialing settles who the client is, so that all its connections are the same player's.
func (c ClientConfig) dialing(r *rules) (dial transport.ClientConfig, h hello, err error) {
	if c.Key == (transport.Key{}) {
		c.Key, err = transport.NewKey(c.Rand)
	}
	if c.Tab == 0 && err == nil {
		err = binary.Read(cmp.Or(c.Rand, rand.Reader), binary.LittleEndian, &c.Tab)
	}
	h = hello{schema: r.schema, version: r.version, name: printable(c.Name, maxPlayerName), tab: c.Tab}
	h.spectator = c.Spectate
	return transport.ClientConfig{
		Config: transport.Config{Key: c.Key, Timeout: c.Timeout, Rand: c.Rand},
		Server: c.Server, ServerKey: c.ServerKey, Protocol: r.protocol(), Password: c.Password,
	}, h, err
}

// connect begins a new connection.
func (c *Client[W, I]) connect() error {
	c.dial.Hello = c.hello.encode()
	link, err := transport.NewClient(c.dial)
	if err == nil {
		c.link = link
	}
	return err
}

// SetDrawing changes how the view is drawn, from the next frame.
func (c *Client[W, I]) SetDrawing(d Drawing) { c.drawing = d }

// Receive takes a packet that has arrived. It ignores any that is damaged or forged.
func (c *Client[W, I]) Receive(p transport.Packet) { c.link.Receive(p) }

// Frame takes the player's controls as they are now, and returns what to draw. The view already shows their effect.
// It is nil until the player has a seat, while a level loads, while the client is resuming, and after
// the connection has ended.
func (c *Client[W, I]) Frame(now time.Time, in I) *View[W] {
	c.listen(now)
	if c.session == nil || c.session.whole == 0 || c.Err() != nil {
		return nil
	}
	empty(c.viewed.events)
	c.session.frame(c.clock(now), in)
	return &c.view
}

// Flush hands send the packets that are due. A client that draws no frames stays connected by Flush alone.
func (c *Client[W, I]) Flush(now time.Time, send func(transport.Packet)) {
	c.listen(now)
	if c.session != nil && c.session.writeUpdate(&c.writer, c.clock(now)) {
		_ = c.link.Conn().Send(stateChannel, c.writer.Bytes()) // it may always be lost
	}
	c.link.Flush(now, send)
	c.redial(now)
}

// Err returns nil while the client is joining, playing or resuming, and then why it stopped. That matches one of
// transport's errors, such as ErrFull or ErrTimeout, unless the server sent something that the client could not use.
func (c *Client[W, I]) Err() error {
	if c.err != nil {
		return c.err
	}
	return c.link.Err()
}

// Close leaves the match. Go on calling Flush until Done, for that to reach the server.
func (c *Client[W, I]) Close() { c.leave("") }

// Done reports whether the connection has ended and has nothing more to send.
func (c *Client[W, I]) Done() bool { return c.link.Done() }

// Stats returns the present figures.
func (c *Client[W, I]) Stats() ClientStats {
	stats := c.stats
	if conn := c.link.Conn(); conn != nil {
		stats.Stats = conn.Stats()
		// The totals go on from those of earlier connections.
		stats.BytesSent, stats.BytesReceived = stats.BytesSent+c.stats.BytesSent, stats.BytesReceived+c.stats.BytesReceived
		stats.PacketsSent += c.stats.PacketsSent
		stats.PacketsReceived += c.stats.PacketsReceived
	}
	return stats
}

// clock returns a time in ticks on the client's own clock, which is always positive.
func (c *Client[W, I]) clock(t time.Time) float64 { return c.rules.ticks(t.Sub(c.epoch)) }

// listen acts on what the authority has sent.
func (c *Client[W, I]) listen(now time.Time) {
	if c.epoch.IsZero() {
		c.epoch = now.Add(-time.Minute)
	}
	c.viewed.clock = now.Sub(c.epoch)
	conn := c.link.Conn()
	if conn == nil {
		return
	}
	for m, ok := conn.Receive(); ok && c.err == nil; m, ok = conn.Receive() {
		if err := c.hear(m); err != nil {
			c.err = fmt.Errorf("the server sent something unusable: %w", err)
			c.link.Close(c.err.Error())
		}
	}
}

func (c *Client[W, I]) hear(m transport.Message) error {
	r := &c.reader
	r.Reset(m.Data)
	if m.Channel == stateChannel {
		if c.session == nil {
			return nil
		}
		return c.session.readSnapshot(r, c.clock(m.At))
	}
	if m.Channel == signalChannel {
		return c.hearSignal(m)
	}
	switch r.Bits(8) {
	case kindOffer:
		return c.hearOffer(m.Data)
	case kindLevel:
		return c.hearLevel(m.Data)
	case kindStart:
		return c.hearStart(m.Data)
	case kindModel:
		return c.hearModel(r)
	case kindEvents:
		c.events.read(r, &c.viewed.world)
		return r.Err()
	default:
		return errUnknownMessage
	}
}

func (c *Client[W, I]) hearOffer(message []byte) (err error) {
	if c.offer, _, err = parseLevelMessage(message); err != nil {
		return err
	}
	c.session = nil
	for _, l := range c.levels {
		if l.hash == c.offer {
			return c.use(l)
		}
	}
	return c.answer(levelMessage(kindWant, c.offer, nil))
}

func (c *Client[W, I]) hearLevel(message []byte) error {
	hash, data, err := parseLevelMessage(message)
	if err != nil {
		return err
	}
	if hash != c.offer || sha256.Sum256(data) != hash || c.viewed.level.open == nil {
		return errors.New("a level is not the one that was offered")
	}
	value, err := c.viewed.level.open(data)
	if err != nil {
		return fmt.Errorf("opening the level: %w", err)
	}
	c.levels = append(c.levels[max(len(c.levels)+1-keptLevels, 0):], openLevel{hash, value})
	return c.use(openLevel{hash, value})
}

func (c *Client[W, I]) use(l openLevel) error {
	for _, level := range [...]*level{&c.viewed.level, &c.predicted.level} {
		level.hash, level.value = l.hash, l.value
	}
	return c.answer(levelMessage(kindReady, c.offer, nil))
}

func (c *Client[W, I]) hearModel(r *bitpack.Reader) error {
	if c.session == nil {
		return errors.New("a model came before play began")
	}
	if err := c.session.received.Adopt(r); err != nil {
		return err
	}
	return c.answer([]byte{kindModel})
}

func (c *Client[W, I]) answer(message []byte) error {
	if err := c.link.Conn().Send(controlChannel, message); c.link.Err() == nil {
		return err
	}
	return nil
}

func (c *Client[W, I]) hearStart(message []byte) error {
	s, err := parseStart(message)
	if err != nil {
		return err
	}
	if s.hash != c.viewed.level.hash || s.player.Seat() >= c.rules.maxSeats {
		return errors.New("play was started on another level, or in no seat")
	}
	c.session = newSession(c, s)
	c.grace, c.lostAt = s.grace, time.Time{}
	c.hello.resumes, c.dial.ServerKey = s.player, c.link.Conn().PeerKey()
	return nil
}

func (c *Client[W, I]) sendCommand(s *stream, values []int64) error {
	if c.link.Conn() == nil {
		return cmp.Or(c.Err(), errResuming)
	}
	w := &c.writer
	w.Reset()
	w.Bits(kindCommand, 8)
	w.Uvarint(uint64(s.number), 0)
	writeRow(w, s.Forms[schema.Owner], 0, values)
	return c.link.Conn().Send(eventChannel, w.Bytes())
}
