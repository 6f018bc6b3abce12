package riposte

import (
	"io"
	"iter"
	"time"

	"github.com/riposte-net/riposte/internal/engine/audit"
	"github.com/riposte-net/riposte/internal/engine/protocol"
	"github.com/riposte-net/riposte/internal/engine/server"
	"github.com/riposte-net/riposte/internal/engine/world"
	"github.com/riposte-net/riposte/transport"
)

// AuthorityConfig holds the settings of one match. The zero value is safe on the internet.
type AuthorityConfig struct {
	// Key is the server's identity, which clients may pin. If it is zero, a fresh one is made.
	Key transport.Key
	// Password, unless it is empty, is what a player must know.
	Password string
	// MaxPlayers is the number of seats. The default, and the most, is Game.MaxPlayers.
	MaxPlayers int
	// Timeout drops a player who has been silent this long. The default is 10 seconds.
	Timeout time.Duration
	// Grace is how long a dropped player's seat is kept for them, up to a day. The default is 2 minutes, and a negative
	// one keeps none.
	Grace time.Duration
	// Admit, if it is set, may refuse a client with an error, whose text they are shown. It must not block.
	Admit func(Visitor) error
	// Tag, from 0 to 4,095, tells this match's packets from those of others on its port. See [Door].
	Tag int

	// Successors, up to 4, turns on host migration: so many of the Standby clients, those with the best links, are sent
	// ten checkpoints a second. They learn all that the rules hide. With two, the match survives the death of a new host
	// that has yet to send any. The default is none.
	Successors int
	// Epoch is the turn as host that a lobby granted. Unless it is zero, a client that asks for another
	// is refused.
	Epoch uint64

	// MaxLag is the furthest that SeenBy looks into the past, up to a second. A player's lag is their round trip and
	// about 130 ms of buffers; past this they must lead their shots. The default is 500 ms, and more
	// where slow ticks or snapshots make the buffers longer. A row that Relevance.Every or a slow link held back is
	// believed to be older by its wait, of which the link's share counts for about a second at most.
	MaxLag time.Duration
	// NoLagCompensation makes every player's lag zero.
	NoLagCompensation bool

	// Seed decides the rules' chance. If it is zero, one is drawn from Rand.
	Seed uint64
	// Rand is the source of keys. The default is crypto/rand; a seeded source is for tests, and keeps no secret.
	Rand io.Reader
	// Report is told of each mistake in the game's rules, such as a value out of range, the first time it is made.
	// The default writes to the standard logger.
	Report func(error)
	// Audit, if it is set, is told of the mistakes that only trial runs of the rules can find: a Predict that reads hidden
	// state or does not repeat itself, and a step that rounds motion away. The match plays the same, but more slowly.
	Audit func(error)
	// Rehearse throws the world away after every tick, and restores it from a checkpoint. That is slow, and meant for
	// tests: if it changes a match's Hash, the rules keep something that a migration would lose.
	Rehearse bool
}

func (c *AuthorityConfig) engine() server.Config {
	config := server.Config{
		Transport: transport.ServerConfig{
			Config: transport.Config{Key: c.Key, Timeout: c.Timeout, Rand: c.Rand}, Password: c.Password, Tag: c.Tag,
		},
		MaxPlayers: c.MaxPlayers, Successors: c.Successors, Grace: c.Grace, MaxLag: c.MaxLag,
		NoLagCompensation: c.NoLagCompensation, Epoch: c.Epoch, Seed: c.Seed,
	}
	if admit := c.Admit; admit != nil {
		config.Admit = func(v server.Visitor) error { return admit(Visitor(v)) }
	}
	return config
}

// Authority runs a match: it owns the one true world, takes the players' inputs, and sends them snapshots.
//
// Hand it every packet with Receive, and call Update at each NextTick.
type Authority[W, I any] struct {
	engine    *server.Match
	world     *W
	notices   notices
	hasReport bool // of the config's own
	recording *Recording
}

// NewAuthority starts a match with no players. Set its level and settings through World before the first Update.
func NewAuthority[W, I any](game *Game[W, I], config AuthorityConfig) (*Authority[W, I], error) {
	b, err := game.compile(config.Report)
	if err != nil {
		return nil, err
	}
	match, err := server.New(b.world, config.engine())
	if err != nil {
		return nil, err
	}
	if config.Rehearse {
		audit.Rehearse(match)
	}
	if config.Audit != nil {
		err = audit.Attach(match, config.Audit)
	}
	return &Authority[W, I]{engine: match, world: &b.state, hasReport: config.Report != nil}, err
}

// Receive takes a packet that has arrived. It ignores any that is damaged or forged.
func (a *Authority[W, I]) Receive(p transport.Packet) { a.engine.Receive(p) }

// Update runs the ticks that are due, and hands send the packets that are.
func (a *Authority[W, I]) Update(now time.Time, send func(transport.Packet)) {
	a.engine.Update(now, send)
}

// NextTick returns when Update next has a tick to run. Before the first Update, that is long ago.
func (a *Authority[W, I]) NextTick() time.Time { return a.engine.NextTick() }

// Chore returns slow work that the authority would like done, or nil. Ask after each Update, and call the function
// once, on any goroutine. The work is fitting the match's compression to its traffic; a match whose chores are never
// done plays the same, in more bytes. Packages play and ripostetest do them.
func (a *Authority[W, I]) Chore() func() { return a.engine.Chore() }

// World returns the live world. The host may change it between ticks, as Step could.
func (a *Authority[W, I]) World() *W { return a.world }

// Tick returns the last tick that ran.
func (a *Authority[W, I]) Tick() Tick { return Tick(a.engine.Tick()) }

// OnTick adds a function that runs at the end of every tick, while that tick's events can still be read.
func (a *Authority[W, I]) OnTick(f func()) { a.engine.OnTick = append(a.engine.OnTick, f) }

// SetPaused stops or restarts the rules. Ticks go on being counted, players may come and go, and
// commands wait.
func (a *Authority[W, I]) SetPaused(paused bool) { a.engine.SetPaused(paused) }

// PublicKey returns the key that clients may pin as their ServerKey.
func (a *Authority[W, I]) PublicKey() transport.PublicKey { return a.engine.PublicKey() }

// Players ranges over the players, in order of seat.
func (a *Authority[W, I]) Players() iter.Seq[Player] { return listPlayers(a.engine.World, false) }

// Spectators ranges over those who watch, in order of seat.
func (a *Authority[W, I]) Spectators() iter.Seq[Player] { return listPlayers(a.engine.World, true) }

// Notices returns who came and went in the last Update.
func (a *Authority[W, I]) Notices() []Notice { return a.notices.convert(a.engine.Notices) }

// Visitor returns who has a seat, as of their latest connection. It reports false for a bot, or for nobody.
func (a *Authority[W, I]) Visitor(id PlayerID) (Visitor, bool) {
	v, ok := a.engine.Visitor(world.PlayerID(id))
	return Visitor(v), ok
}

// PlayerStats returns the present figures of a player or spectator. It reports false if they have no connection, as a
// bot never does.
func (a *Authority[W, I]) PlayerStats(id PlayerID) (PlayerStats, bool) {
	stats, ok := a.engine.PlayerStats(world.PlayerID(id))
	return PlayerStats(stats), ok
}

// Vacancies returns how many more people could play. A bot's seat counts as free, and that of someone who is away or
// still loading does not.
func (a *Authority[W, I]) Vacancies() int { return a.engine.Vacancies() }

// AddBot gives a seat to Game.Bot, until a person would otherwise find the match full.
func (a *Authority[W, I]) AddBot(name string) (PlayerID, error) {
	id, err := a.engine.AddBot(name)
	return PlayerID(id), err
}

// Kick takes a player's seat, and tells them and everyone else why. They still get their events so far, in a last
// view. It does nothing if there is no such player.
func (a *Authority[W, I]) Kick(id PlayerID, reason string) { a.engine.Kick(world.PlayerID(id), reason) }

// SetBanned replaces the keys that the match refuses, up to 16,384. Unlike Admit they are part of a checkpoint, so they
// hold under every later host, and successors learn them. It takes no seat: Kick those who have one.
func (a *Authority[W, I]) SetBanned(keys []transport.PublicKey) error {
	return a.engine.SetBanned(keys)
}

// SetDefaultReport says where mistakes in the rules go from now on, unless the config has a Report. It is for what
// drives the authority, and must not let a tick wait for a log.
func (a *Authority[W, I]) SetDefaultReport(report func(error)) {
	if !a.hasReport {
		a.engine.World.Mistakes.Report = report
	}
}

// Close ends the match and tells every client why, after their last events. Go on calling Update until Done, for that
// to reach them.
func (a *Authority[W, I]) Close(reason string) { a.engine.Close(reason) }

// Abort is Close for a match whose rules have panicked, and may have left the world half changed. From then on Update
// runs no tick, and only sends the goodbyes.
func (a *Authority[W, I]) Abort(reason string) { a.engine.Abort(reason) }

// Done reports whether the match is closed and has nothing more to send.
func (a *Authority[W, I]) Done() bool { return a.engine.Done() }

// FlushResults lets out the results that wait, once the match is Done or will be updated no more: after Close, Abort,
// HandOver or Resign. If there are any, it runs each OnTick function once more, with no events, and reports true. Package
// play calls it. A host that resigned keeps back what its successors did not hold, since the match went on without that.
func (a *Authority[W, I]) FlushResults() bool { return a.engine.FlushResults() }

// A Door lets clients into a port that several matches share, each with its own AuthorityConfig.Tag. It runs their
// handshakes, so that the program knows who has come before it picks a match for them, or begins one.
//
// [transport.Peek] tells the door's packets from those of each match. Answer each arrival with [Authority.Welcome] or
// Refuse.
type Door struct {
	door  *transport.Door
	rules *world.Rules
}

// An Arrival is a client of the right version and password that awaits a match. It may pass between goroutines.
type Arrival struct {
	// Visitor is never Returning, since only a match knows that.
	Visitor
	// Match is their ClientConfig.Match.
	Match string

	handshake *transport.Arrival
}

// NewDoor returns a door to a game's matches. Of the config it uses Rand, and the Key and Password that all must have.
func NewDoor[W, I any](game *Game[W, I], config AuthorityConfig) (*Door, error) {
	b, err := game.compile(ignore) // each match reports for itself
	if err != nil {
		return nil, err
	}
	door, err := transport.NewDoor(server.Listening(config.engine().Transport, b.world.Rules))
	if err != nil {
		return nil, err
	}
	return &Door{door, b.world.Rules}, nil
}

// Receive takes a packet, and returns the client whose handshake it completes, if any.
func (d *Door) Receive(p transport.Packet) *Arrival {
	a := d.door.Receive(p)
	if a == nil {
		return nil
	}
	hello, err := protocol.ParseHello(a.Hello, d.rules)
	if err != nil {
		d.door.Refuse(a, err, p.At)
		return nil
	}
	return &Arrival{Visitor(server.NewVisitor(&hello, a.Key, a.Addr)), a.Match, a}
}

// Refuse turns an arrival away, and shows them the error's text.
func (d *Door) Refuse(a *Arrival, why error, now time.Time) { d.door.Refuse(a.handshake, why, now) }

// Flush hands send the packets that are due.
func (d *Door) Flush(now time.Time, send func(transport.Packet)) { d.door.Flush(now, send) }

// Welcome takes in a client that came through a [Door]. If it returns an error, such as transport.ErrFull, the client
// has been told nothing, and may be offered to another match.
func (a *Authority[W, I]) Welcome(arrival *Arrival) error { return a.engine.Welcome(arrival.handshake) }
