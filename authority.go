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
	"unsafe"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/replica"
	"github.com/riposte-net/riposte/internal/store"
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

	// MaxLag is the furthest that SeenBy looks into the past, up to a second. A player's lag is their round trip and
	// about 130 ms of buffers; past this they must lead their shots. The default is 500 ms.
	MaxLag time.Duration
	// NoLagCompensation makes every player's lag zero.
	NoLagCompensation bool

	// Seed decides the rules' chance. If it is zero, one is drawn from Rand.
	Seed uint64
	// Rand is the source of keys. The default is crypto/rand; a seeded source is for tests, and keeps no secret.
	Rand io.Reader
	// Report is told of each mistake in the game's rules, such as a value out of range, the first time it is made.
	Report func(error)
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
	grace      time.Duration
	maxLag     Lag

	// The rules' chance comes from the secret seed, and prediction's from the public one.
	secretSeed, publicSeed uint64

	tick   Tick // the last that ran
	epoch  time.Time
	paused bool

	history   *replica.History
	tuner     tuner
	tally     *replica.Tally
	eventBits []int64 // by stream, beside the tally
	notices   []Notice
	onTick    []func()

	sim        Sim[W, I]
	prediction Prediction[W]
	botView    View[W]
	surveyor   Survey[W]

	viewers  []*peer
	serve    func(*peer)       // sendSnapshot, made once
	coded    [2]bitpack.Writer // an event, for each audience
	snapshot replica.Snapshot
	reader   bitpack.Reader
	writer   bitpack.Writer
}

// maxCatchUp is the most lost time that an Update makes up for. After a longer stall the match resumes where it was.
const maxCatchUp = 250 * time.Millisecond

// NewAuthority starts a match with no players. Set its level and settings through World before the first Update.
func NewAuthority[W, I any](game *Game[W, I], config AuthorityConfig) (*Authority[W, I], error) {
	r, w, err := game.compile(config.Report)
	if err != nil {
		return nil, err
	}
	seats, maxLag := cmp.Or(config.MaxPlayers, r.maxPlayers), cmp.Or(config.MaxLag, 500*time.Millisecond)
	if seats < 1 || seats > r.maxPlayers {
		return nil, fmt.Errorf("a match of %s has from 1 to %d players, not %d", r.name, r.maxPlayers, seats)
	}
	if maxLag < 0 || maxLag > maxMaxLag {
		return nil, fmt.Errorf("a MaxLag of %v is not within 0 to %v", maxLag, maxMaxLag)
	}
	if config.Grace > maxGrace {
		return nil, fmt.Errorf("a Grace of %v is over the limit of %v", config.Grace, maxGrace)
	}
	a := &Authority[W, I]{
		game: game, rules: r, world: w, history: replica.NewHistory(r.layout), seats: make([]seat[I], r.maxSeats),
		maxPlayers: seats, screen: config.Admit, grace: max(cmp.Or(config.Grace, defaultGrace), 0),
	}
	if !config.NoLagCompensation {
		a.maxLag = r.lag(maxLag)
	}
	if a.secretSeed, a.publicSeed, err = seeds(config); err != nil {
		return nil, err
	}
	a.server, err = transport.NewServer(transport.ServerConfig{
		Config:   transport.Config{Key: config.Key, Timeout: config.Timeout, Rand: config.Rand, MaxMessage: maxCommandBytes},
		Protocol: r.protocol(), Password: config.Password, Accept: a.accept,
	})
	if err != nil {
		return nil, err
	}
	a.snapshot = replica.Snapshot{
		Interests: make([][]replica.Interest, len(w.tables)), PartSize: transport.MaxUnreliable, Trailer: &a.writer,
	}
	a.sim = Sim[W, I]{World: &w.state, authority: a}
	a.botView = View[W]{World: &w.state, world: &w.world}
	a.surveyor, a.serve = Survey[W]{World: &w.state, world: &w.world}, a.sendSnapshot
	a.tuner.init(r.layout)
	w.isAuthority, w.past, w.command, w.signal = true, a.drawnBy, w.queueCommand, a.sendSignal
	a.prepare()
	return a, nil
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

// SetPaused stops or restarts the rules. Ticks go on being counted, players may come and go, and
// commands reach only the OnTick functions.
func (a *Authority[W, I]) SetPaused(paused bool) { a.paused = paused }

// Close ends the match and tells every client why. Go on calling Update until Done, for that to reach them.
func (a *Authority[W, I]) Close(reason string) { a.server.Close(reason) }

// Done reports whether the match is closed and has nothing more to send.
func (a *Authority[W, I]) Done() bool { return a.server.Done() }

// Receive takes a packet that has arrived. It ignores any that is damaged or forged.
func (a *Authority[W, I]) Receive(p transport.Packet) { a.server.Receive(p) }

// NextTick returns when Update next has a tick to run. Before the first Update, that is long ago.
func (a *Authority[W, I]) NextTick() time.Time {
	// Counting from the epoch, and in whole seconds first, neither drifts nor overflows.
	ticks, rate := time.Duration(a.tick), time.Duration(a.rules.tickRate)
	return a.epoch.Add(ticks/rate*time.Second + ticks%rate*time.Second/rate)
}

// moment returns a time on the match's clock, which reads 1 when the first tick is due.
func (a *Authority[W, I]) moment(t time.Time) float64 { return 1 + a.rules.ticks(t.Sub(a.epoch)) }

// Update runs the ticks that are due, and hands send the packets that are.
func (a *Authority[W, I]) Update(now time.Time, send func(transport.Packet)) {
	if a.tick == 0 {
		a.epoch = now
	}
	if late := now.Sub(a.NextTick()); late > maxCatchUp {
		a.epoch = a.epoch.Add(late)
	}
	a.notices = a.notices[:0]
	for _, p := range a.peers {
		a.listen(p, now)
	}
	for !now.Before(a.NextTick()) {
		a.runTick()
	}
	a.server.Flush(now, send)
}

// prepare readies the world for the next tick, to which whatever the host does meanwhile belongs.
func (a *Authority[W, I]) prepare() {
	a.world.tick, a.sim.Tick = a.tick+1, a.tick+1
	a.world.clock = a.rules.duration(float64(a.tick + 1))
	a.world.enter(ruling, 0)
	a.sim.dice.seed(a.secretSeed, 0, a.tick+1)
}

func (a *Authority[W, I]) runTick() {
	w := a.world
	a.admit()
	a.takeInputs()
	if !a.paused {
		a.play()
		a.updatePings()
	}
	a.dismiss()

	a.tick++
	for _, f := range a.onTick {
		f()
	}
	interval := Tick(a.rules.interval)
	snapshot := (a.tick + interval - 1) / interval * interval
	a.commit(snapshot)
	a.notices = w.appendNotices(a.notices)
	a.logEvents(snapshot)
	empty(w.events)
	empty(w.commands)
	if a.tick == snapshot {
		a.broadcast()
	}
	a.prepare()
}

func (a *Authority[W, I]) takeInputs() {
	for i := range a.seats {
		if s := &a.seats[i]; s.inputs != nil {
			in, _ := s.inputs.Next()
			if a.rules.input.Unpack(unsafe.Pointer(&s.input), in.Row); s.peer != nil {
				s.lag, s.seen = a.rules.lagOf(in, a.lagLimit(s.peer)), in.Seen
			}
		}
	}
}

// play runs the game's rules for one tick.
func (a *Authority[W, I]) play() {
	w, tick := a.world, a.tick+1
	for i := range a.seats {
		if s := &a.seats[i]; s.bot {
			a.think(s, tick)
		}
	}
	for i := range a.maxPlayers {
		if s := &a.seats[i]; s.id != 0 && a.game.Predict != nil {
			a.game.Predict(a.prediction.begin(w, a.publicSeed, s.id, tick, s.lag), s.input)
		}
	}
	if a.game.Advance != nil {
		a.game.Advance(a.prediction.begin(w, a.publicSeed, 0, tick, 0))
	}
	w.enter(ruling, 0)
	if a.game.Step != nil {
		a.game.Step(&a.sim)
	}
}

// think gets a bot's input, rounded as if it had come over the wire.
func (a *Authority[W, I]) think(s *seat[I], tick Tick) {
	w, v, plan := a.world, &a.botView, a.rules.input
	v.Me, v.Tick, v.Now, v.Remote = s.id, a.tick, float64(a.tick), float64(a.tick)
	v.dice.seed(a.secretSeed, s.id, tick)
	w.enter(viewing, s.id)
	s.input = a.game.Bot(v)
	w.mistakes.check(plan, plan.Pack(w.values, unsafe.Pointer(&s.input)))
	plan.Unpack(unsafe.Pointer(&s.input), w.values)
}

// commit rounds the rows that were touched, and records them for the coming snapshot.
func (a *Authority[W, I]) commit(snapshot Tick) {
	w := a.world
	for _, t := range w.tables {
		for _, slot := range t.Touched() {
			if row := w.round(t, slot); row != nil {
				a.history.Put(t.Number, slot, row.Identity, w.values, int64(snapshot))
			} else {
				a.history.Remove(t.Number, slot)
			}
		}
	}
	for _, t := range w.memories {
		for _, slot := range t.Touched() {
			w.round(t, slot)
		}
	}
}

// round rounds the row in a slot, if there is one, and leaves its values in w.values.
func (w *world) round(t *store.Table, slot int32) *store.Row {
	row := t.At(int(slot))
	if row != nil {
		w.mistakes.check(t.Plan, t.Round(row, w.values))
	}
	return row
}
