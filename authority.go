package riposte

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/internal/engine/migration"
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
	// Epoch is the term of office that a lobby granted to this host. Unless it is zero, a client that asks for another
	// is refused.
	Epoch uint64

	// MaxLag is the furthest that SeenBy looks into the past, up to a second. A player's lag is their round trip and
	// about 130 ms of buffers; past this they must lead their shots. The default is 500 ms, and more
	// where slow ticks or snapshots make the buffers longer.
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

// Authority runs a match: it owns the one true world, takes the players' inputs, and sends them snapshots.
//
// Hand it every packet with Receive, and call Update at each NextTick.
type Authority[W, I any] struct {
	game   *Game[W, I]
	rules  *rules
	world  *instance[W]
	server *transport.Server

	seats      []seat[I]
	maxPlayers int // of them are for players in this match
	peers      []*peer
	screen     func(Visitor) error
	bans       bans
	grace      time.Duration
	maxLag     Lag

	// The rules' chance comes from the secret seed, and prediction's from the public one.
	secretSeed, publicSeed uint64

	tick   Tick // the last that ran
	origin time.Time
	paused bool
	broken bool // see Abort

	hasReport bool // of the config's own

	epoch     uint64
	term      uint64    // tells this authority's events from those of the match's other hosts
	fork      Tick      // the checkpoint's that it went on from
	recorder  *recorder // nil until the first checkpoint
	estate    estate
	rehearses bool
	auditor   *auditor[W, I] // or nil

	history *replica.History
	tuner   tuner
	tally   *replica.Tally
	events  *events.Log
	tracer  tracer
	notices []Notice
	onTick  []func()
	record  func() // nil unless the match is being recorded

	sim        Sim[W, I]
	prediction Prediction[W]
	botView    View[W]
	surveyor   Survey[W]

	viewers  []PlayerID
	serve    func(PlayerID) // serveViewer, made once
	snapshot replica.Snapshot
	reader   bitpack.Reader
	writer   bitpack.Writer
	piece    []byte
}

// maxCatchUp is the most lost time that an Update makes up for. After a longer stall the match resumes where it was.
const maxCatchUp = 250 * time.Millisecond

// NewAuthority starts a match with no players. Set its level and settings through World before the first Update.
func NewAuthority[W, I any](game *Game[W, I], config AuthorityConfig) (*Authority[W, I], error) {
	r, w, err := game.compile(config.Report)
	if err != nil {
		return nil, err
	}
	seats, maxLag := cmp.Or(config.MaxPlayers, r.maxPlayers), cmp.Or(config.MaxLag, r.usualMaxLag())
	if seats < 1 || seats > r.maxPlayers {
		return nil, fmt.Errorf("a match of %s has from 1 to %d players, not %d", r.name, r.maxPlayers, seats)
	}
	if maxLag < 0 || maxLag > maxMaxLag {
		return nil, fmt.Errorf("a MaxLag of %v is not within 0 to %v", maxLag, maxMaxLag)
	}
	if config.Grace > maxGrace {
		return nil, fmt.Errorf("a Grace of %v is over the limit of %v", config.Grace, maxGrace)
	}
	if config.Successors < 0 || config.Successors > migration.MaxSuccessors {
		return nil, fmt.Errorf("a match has from 0 to %d successors, not %d", migration.MaxSuccessors, config.Successors)
	}
	a := &Authority[W, I]{
		game: game, rules: r, world: w, history: replica.NewHistory(r.layout), seats: make([]seat[I], r.maxSeats),
		maxPlayers: seats, screen: config.Admit, grace: max(cmp.Or(config.Grace, defaultGrace), 0),
		epoch: config.Epoch, estate: estate{wanted: config.Successors}, rehearses: config.Rehearse,
	}
	a.hasReport = config.Report != nil
	if !config.NoLagCompensation {
		a.maxLag = r.lag(maxLag)
	}
	a.secretSeed, a.publicSeed, err = seeds(config)
	if err != nil {
		return nil, err
	}
	serving := config.serving(r)
	serving.Admit = a.accept
	a.server, err = transport.NewServer(serving)
	if err != nil {
		return nil, err
	}
	a.snapshot = replica.Snapshot{
		Interests: make([][]replica.Interest, len(w.tables)), PartSize: transport.MaxUnreliable, Trailer: &a.writer,
	}
	a.sim = Sim[W, I]{World: &w.state, authority: a}
	a.botView = View[W]{World: &w.state, world: &w.world}
	a.surveyor, a.serve = Survey[W]{World: &w.state, world: &w.world}, a.serveViewer
	a.events = events.NewLog(w.eventTypes())
	a.tuner.init(r)
	a.attach()
	a.prepare()
	if config.Audit != nil {
		a.auditor, err = newAuditor(a, config.Audit)
	}
	return a, err
}

func (c AuthorityConfig) serving(r *rules) transport.ServerConfig {
	return transport.ServerConfig{
		Config:   transport.Config{Key: c.Key, Timeout: c.Timeout, Rand: c.Rand, MaxMessage: maxCommandBytes},
		Protocol: r.protocol(), Password: c.Password, Tag: c.Tag,
	}
}

// attach makes the world the authority's.
func (a *Authority[W, I]) attach() {
	w := a.world
	w.isAuthority, w.past, w.command, w.signal = true, a.drawnBy, w.queueCommand, a.sendSignal
	w.results.match, w.results.epoch = a.publicSeed, a.epoch
}

func seeds(config AuthorityConfig) (secret, public uint64, err error) {
	seed := binary.LittleEndian.AppendUint64(nil, config.Seed)
	if config.Seed == 0 {
		if _, err := io.ReadFull(cmp.Or(config.Rand, rand.Reader), seed); err != nil {
			return 0, 0, fmt.Errorf("drawing a seed: %w", err)
		}
	}
	hash := sha256.Sum256(seed)
	return binary.LittleEndian.Uint64(hash[:]), binary.LittleEndian.Uint64(hash[8:]), nil
}

// World returns the live world. The host may change it between ticks, as Step could.
func (a *Authority[W, I]) World() *W { return &a.world.state }

// Tick returns the last tick that ran.
func (a *Authority[W, I]) Tick() Tick { return a.tick }

// Players ranges over the players, in order of seat.
func (a *Authority[W, I]) Players() iter.Seq[Player] { return a.world.listed(false) }

// Spectators ranges over those who watch, in order of seat.
func (a *Authority[W, I]) Spectators() iter.Seq[Player] { return a.world.listed(true) }

// Notices returns who came and went in the last Update.
func (a *Authority[W, I]) Notices() []Notice { return a.notices }

// PublicKey returns the key that clients may pin as their ServerKey.
func (a *Authority[W, I]) PublicKey() transport.PublicKey { return a.server.PublicKey() }

// OnTick adds a function that runs at the end of every tick, while that tick's events can still be read.
func (a *Authority[W, I]) OnTick(f func()) { a.onTick = append(a.onTick, f) }

// SetDefaultReport says where mistakes in the rules go from now on, unless the config has a Report. It is for what
// drives the authority, and must not let a tick wait for a log.
func (a *Authority[W, I]) SetDefaultReport(report func(error)) {
	if !a.hasReport {
		a.world.mistakes.report = report
	}
}

// SetPaused stops or restarts the rules. Ticks go on being counted, players may come and go, and
// commands wait.
func (a *Authority[W, I]) SetPaused(paused bool) { a.paused = paused }

// Close ends the match and tells every client why, after their last events. Go on calling Update until Done, for that
// to reach them.
func (a *Authority[W, I]) Close(reason string) {
	a.flushEvents(a.seats)
	a.server.Close(reason)
}

// Abort is Close for a match whose rules have panicked, and may have left the world half changed. From then on Update
// runs no tick, and only sends the goodbyes.
func (a *Authority[W, I]) Abort(reason string) {
	a.broken, a.notices = true, nil
	a.Close(reason)
}

// Done reports whether the match is closed and has nothing more to send.
func (a *Authority[W, I]) Done() bool { return a.server.Done() }

// Receive takes a packet that has arrived. It ignores any that is damaged or forged.
func (a *Authority[W, I]) Receive(p transport.Packet) { a.server.Receive(p) }

// NextTick returns when Update next has a tick to run. Before the first Update, that is long ago.
func (a *Authority[W, I]) NextTick() time.Time {
	// Counting from the origin, and in whole seconds first, neither drifts nor overflows.
	ticks, rate := time.Duration(a.tick), time.Duration(a.rules.tickRate)
	return a.origin.Add(ticks/rate*time.Second + ticks%rate*time.Second/rate)
}

// moment returns a time on the match's clock, which reads 1 when the first tick is due.
func (a *Authority[W, I]) moment(t time.Time) float64 { return 1 + a.rules.ticks(t.Sub(a.origin)) }

// Update runs the ticks that are due, and hands send the packets that are.
func (a *Authority[W, I]) Update(now time.Time, send func(transport.Packet)) {
	if a.broken {
		a.server.Flush(now, send)
		return
	}
	a.term = cmp.Or(a.term, uint64(now.UnixNano())+a.epoch)
	if a.origin.IsZero() || now.Sub(a.NextTick()) > maxCatchUp {
		a.schedule(now)
	}
	a.notices = a.notices[:0]
	for _, p := range a.peers {
		a.listen(p, now)
	}
	for !now.Before(a.NextTick()) {
		if a.halted(now) {
			a.schedule(now.Add(a.rules.duration(1)))
		} else {
			a.runTick()
			a.bequeath(now)
		}
	}
	a.server.Flush(now, send)
}

// schedule sets the match's clock, so that the next tick is due at a time.
func (a *Authority[W, I]) schedule(next time.Time) {
	a.origin = next
	a.origin = next.Add(next.Sub(a.NextTick()))
}
