package riposte

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/transport"
)

// ClientConfig holds what a player needs to join a match.
type ClientConfig struct {
	// Server is where the client's packets go.
	Server transport.Addr
	// ServerKey is the key that the server must prove. If it is zero, the client takes the key that it is shown.
	ServerKey transport.PublicKey
	// Match, of up to 64 bytes, asks a server of several matches for one of them. Without it the server chooses.
	Match string
	// Key is the player's identity. If it is zero, a fresh one is made.
	Key transport.Key
	// Tab tells apart the clients that have one Key. One with the same Key and Tab as another takes over its seat, as a
	// reloaded page should. If it is zero, a fresh one is drawn.
	Tab uint64
	// Name is what the others call the player. It is cut to 32 bytes of printable text.
	Name     string
	Password string
	// Spectator asks to watch, in a game that has MaxSpectators.
	Spectator bool
	Drawing   Drawing
	// Blind makes a cheap client for load tests. It sends inputs and acknowledges snapshots as any other does, but
	// decodes and predicts nothing, so its view's world stays empty.
	Blind bool
	// Ticket, of up to MaxTicket bytes, is shown to the authority's Admit.
	Ticket string
	// Epoch, unless it is zero, is the one that the server must be hosting.
	Epoch uint64
	Role  Role
	// Timeout ends a connection that has been silent this long. A client that had a seat then makes new ones, for as long
	// as the authority keeps it. The default is 10 seconds.
	Timeout time.Duration
	// Rand is the source of keys. The default is crypto/rand; a seeded source is for tests, and keeps no secret.
	Rand io.Reader
	// Report is told of each mistake in the game's rules, such as a value out of range, the first time it is made.
	// The default writes to the standard logger, or to a browser's console.
	Report func(error)
}

// ClientStats describes a client's connection, and how smooth its view has been.
type ClientStats struct {
	transport.Stats
	// Snapshots counts those that arrived whole, and Corrections those of them in which a predicted row was not as
	// predicted: in any field that the player is sent, or in being there at all. What Step does to such a row counts.
	Snapshots, Corrections uint64
	// PositionCorrections counts those that the player could see as a jump: they changed a Lerp field, or any field if
	// the predicted rows have none.
	PositionCorrections uint64
	// Frames counts those that had a view, and StalledFrames those of them that were past the newest snapshot.
	Frames, StalledFrames uint64
	// LongestGap is the longest wait from one snapshot to the next, or until now, but for while a new level loads.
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
	blind   bool

	outbox   outbox
	inherits inheritance
	heard    time.Time // from the host
	packets  uint64    // of this connection, by then

	// The view's world is what the player sees. The predicted one is what Predict runs on.
	viewed, predicted *instance[W]
	view              View[W]
	events            *events.Queue

	download download
	levels   []openLevel // the latest few
	session  *session[W, I]
	ended    []*session[W, I] // those that have events left for a last view
	drawn    *session[W, I]   // the one that the two worlds are of

	tracer tracer
	asked  bool // by this connection's authority, to report corrections

	origin time.Time
	stats  ClientStats
	// When the last whole snapshot came, and when the client last ran.
	snapshotAt, ranAt time.Time
	reader            bitpack.Reader
	writer            bitpack.Writer
}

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
	c := &Client[W, I]{game: game, rules: r, viewed: viewed, predicted: predicted}
	c.events = events.NewQueue(viewed.eventTypes(), r.tickRate)
	c.drawing, c.blind = config.Drawing, config.Blind
	c.dial, c.hello, err = config.dialing(r)
	if err == nil {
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
	h = hello{schema: r.schema, version: r.version, name: Printable(c.Name, maxPlayerName), tab: c.Tab}
	h.spectator, h.ticket, h.epoch, h.role = c.Spectator, c.Ticket, c.Epoch, c.Role
	err = errors.Join(err, checkEntry(c.Ticket, c.Role))
	return transport.ClientConfig{
		Config: transport.Config{Key: c.Key, Timeout: c.Timeout, Rand: c.Rand},
		Server: c.Server, ServerKey: c.ServerKey, Protocol: r.protocol(), Password: c.Password, Match: c.Match,
	}, h, err
}

// connect begins a new connection.
func (c *Client[W, I]) connect() error {
	c.dial.Hello = c.hello.encode()
	link, err := transport.NewClient(c.dial)
	if err == nil {
		c.link, c.asked = link, false
	}
	return err
}

// SetDrawing changes how the view is drawn, from the next frame.
func (c *Client[W, I]) SetDrawing(d Drawing) { c.drawing = d }

// Receive takes a packet that has arrived. It ignores any that is damaged or forged.
func (c *Client[W, I]) Receive(p transport.Packet) { c.link.Receive(p) }

// Frame takes the player's controls as they are now, and returns what to draw. The view already shows their effect.
// It is nil until the player has a seat, while a level loads, while the client is resuming, and after
// the connection has ended. Each of those is preceded by one last view, if events are left to fire in it.
func (c *Client[W, I]) Frame(now time.Time, in I) *View[W] {
	c.listen(now)
	s := c.session
	if len(c.ended) > 0 {
		s = c.ended[0]
		c.ended = slices.Delete(c.ended, 0, 1)
	} else if s == nil || s.whole == 0 || c.Err() != nil {
		return nil
	}
	empty(c.viewed.events)
	s.attach()
	s.frame(c.clock(now), in)
	c.view.DroppedCommands, c.outbox.dropped = c.outbox.dropped, 0
	return &c.view
}

// Flush hands send the packets that are due. A client that draws no frames stays connected by Flush alone.
func (c *Client[W, I]) Flush(now time.Time, send func(transport.Packet)) {
	c.listen(now)
	if s := c.session; s != nil {
		s.backEvents()
		for s.writeUpdate(&c.writer, c.clock(now)) {
			_ = c.link.Conn().Send(stateChannel, c.writer.Bytes()) // it may always be lost
		}
	}
	c.link.Flush(now, send)
	c.redial(now)
}

// Err returns nil while the client is joining, playing or resuming, and then why it stopped. That matches one of
// transport's errors, such as ErrFull or ErrTimeout, unless the server sent something that the client could not use.
func (c *Client[W, I]) Err() error {
	if c.err != nil || c.orphaned() {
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
	if !c.snapshotAt.IsZero() {
		stats.LongestGap = max(stats.LongestGap, c.ranAt.Sub(c.snapshotAt))
	}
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
func (c *Client[W, I]) clock(t time.Time) float64 { return c.rules.ticks(t.Sub(c.origin)) }
