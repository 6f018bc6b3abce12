package riposte

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// Game is a game's rules. W is its world, and I is what a player does in one tick: a struct with a Describe method.
//
// A tick runs Join for those who came, Bot and Predict for each player, Advance, Step, and Leave for those who went,
// and then rounds the rows that were edited. The rules must keep all that matters in the world, and take time and
// chance only from their arguments.
type Game[W, I any] struct {
	// Name tells this game from others. It is required, and at most 64 bytes.
	Name string
	// Source is the rules' Go files, from a go:embed directive. A client built from other rules is refused, since
	// even a changed jump height would make it mispredict for ever.
	Source []fs.FS
	// Version, if it is set, is compared in place of Source. Change it whenever Predict does. It is at most 64 bytes.
	// A game that predicts needs one of the two; see [ErrUnversioned].
	Version string

	// TickRate is the ticks a second, up to 240. The default is 60.
	TickRate int
	// SnapshotRate is how often a second clients are sent the world. That happens once in a whole number of ticks, so
	// it must be TickRate divided by one, rounded either way. The default is the nearest to 30.
	SnapshotRate int
	// InputRate is how often a second a client sends its inputs, several to a packet. Like SnapshotRate it is TickRate
	// divided by a whole number, which is 1 by default and 8 at most. A lower rate saves packets, and the others see
	// each input later by the wait.
	InputRate int
	// MaxPlayers is the most seats that a match can have, up to 4,095. The default is 16.
	MaxPlayers int
	// MaxSpectators is how many may watch besides, within the same 4,095. A spectator is a viewer in Interest and may
	// send commands and inputs, but has no rows, and Join, Predict and Leave do not run for them. The default is none.
	MaxSpectators int
	// MaxExtrapolation is the furthest that a client draws rows ahead, up to a second; see [Drawing]. The default is
	// 250 ms.
	MaxExtrapolation time.Duration

	// FilterRoster is for matches of many hundreds, in which a list of everyone would cost more than the game. A view's
	// Players are then only its own and those whom Interest shows in a filtered PerPlayer table, if the world has one,
	// and its Notices only its own. It saves bandwidth and keeps no secret, like [Table.FilterForBandwidth].
	FilterRoster bool

	// Configure sets the limits and filters of tables. It runs once on each copy of the world, and must not add to it.
	Configure func(w *W)
	// Predict applies one player's input to the rows that they own. It runs on the authority, and on that player's
	// client, which runs it ahead and again after every snapshot. Without it, nothing is predicted.
	Predict func(p *Prediction[W], in I)
	// Advance moves the rows of shared tables, such as a ball, after every Predict of the tick. It runs on the
	// authority, and ahead of it on every client. See [Table.Share].
	Advance func(p *Prediction[W])
	// Step runs the rest of a tick, on the authority alone.
	Step func(s *Sim[W, I])
	// Join runs on the authority once a player has their rows in the PerPlayer tables.
	Join func(s *Sim[W, I], id PlayerID)
	// Leave runs on the authority just before all the rows that a player owns are removed.
	Leave func(s *Sim[W, I], id PlayerID)
	// Interest says, before each snapshot, which rows of the filtered tables each player is sent. See [Survey].
	Interest func(s *Survey[W])
	// Bot plays a seat. On the authority its view is the live world; on a client it is what a person would see,
	// and Bot runs once a frame, which may be more or less than once a tick.
	Bot func(v *View[W]) I
}

// ErrInvalidGame is matched by the error for a game whose settings or descriptions are wrong.
var ErrInvalidGame = errors.New("invalid game")

// ErrUnversioned is matched by what an authority or a client reports, as it starts, of a game that runs rules on its
// clients and has neither a Version nor a Go file in its Source. The match plays, but a client that was built from other
// rules is let in, and mispredicts.
//
// Nothing in a compiled program can stand in for them: a server and its page are different machine code, and a trial
// run of the rules would reach few of their branches.
var ErrUnversioned = errors.New("a client built from other rules cannot be refused")

// Fingerprint returns what the handshake compares: the game's name, its schema and the version of its rules. It
// returns an error if the game is wrongly described.
func (g *Game[W, I]) Fingerprint() (string, error) {
	r, _, err := g.compile(ignore)
	if err != nil {
		return "", err
	}
	return g.Name + "/" + r.schema + "/" + r.version, nil
}

const (
	maxTickRate       = 240
	maxBatch          = 8
	usualSnapshotRate = 30
	maxNameBytes      = 64
	maxMaxLag         = time.Second
)

// rules is a Game checked and worked out, without its types.
type rules struct {
	name, schema, version string

	tickRate   int
	interval   int64 // ticks between snapshots
	batch      int64 // and between packets of inputs
	maxPlayers int
	maxSeats   int // with the spectators'
	maxAhead   Lag
	easing     int // how many snapshots are averaged in an extrapolated row

	layout     replica.Layout
	input      *schema.Plan
	inputRules input.Rules
}

// ticks converts a duration, which may be as long as the program has run.
func (r *rules) ticks(d time.Duration) float64 { return float64(d.Seconds() * float64(r.tickRate)) }

func (r *rules) duration(ticks float64) time.Duration {
	return time.Duration(ticks / float64(r.tickRate) * float64(time.Second))
}

// compile checks the game, and makes a first copy of its world, whose mistakes go to report or else to the log.
func (g *Game[W, I]) compile(report func(error)) (*rules, *instance[W], error) {
	if report == nil {
		report = logMistake
	}
	if g.Name == "" || len(g.Name) > maxNameBytes || len(g.Version) > maxNameBytes {
		return nil, nil, fmt.Errorf("%w: it needs a Name, and neither that nor its Version may pass %d bytes",
			ErrInvalidGame, maxNameBytes)
	}
	r := &rules{name: g.Name, version: g.Version, maxPlayers: cmp.Or(g.MaxPlayers, 16)}
	r.maxSeats = r.maxPlayers + g.MaxSpectators
	w, err := g.newWorld(r, &mistakes{report: report})
	if err == nil {
		err = errors.Join(r.setRates(cmp.Or(g.TickRate, 60), g.SnapshotRate, g.InputRate), r.setInput(new(I)))
	}
	if err == nil {
		err = r.setExtrapolation(cmp.Or(g.MaxExtrapolation, 250*time.Millisecond))
	}
	versioned := r.version != ""
	if err == nil && !versioned {
		r.version, versioned, err = hashSource(g.Source)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w %s: %w", ErrInvalidGame, g.Name, err)
	}
	if !versioned && g.runsOnClients(&w.world) {
		report(fmt.Errorf("%s has no Version and no Go file in its Source, so %w: embed its rules in Game.Source, "+
			"or set Game.Version", g.Name, ErrUnversioned))
	}
	r.layout.Horizon = int64(r.ticks(maxMaxLag)) + int64(4+r.easing)*r.interval
	for _, t := range w.tables {
		urgent := t.Number < len(w.single)
		r.layout.Tables = append(r.layout.Tables, replica.Table{
			Table: t.Table, Limit: t.Limit, Urgent: urgent, Shared: t.Shared, Filtered: t.Shown != nil, Secret: t.Secret,
		})
	}
	r.schema = hashSchema(r, &w.world)
	return r, w, nil
}

// runsOnClients reports whether a client runs any rule that the authority must agree with.
func (g *Game[W, I]) runsOnClients(w *world) bool {
	extrapolates := func(t *store.Table) bool { return t.Rule != nil }
	return g.Predict != nil || g.Advance != nil || slices.ContainsFunc(w.tables, extrapolates)
}

func (r *rules) setRates(ticks, snapshots, inputs int) (err error) {
	if ticks < 1 || ticks > maxTickRate {
		return fmt.Errorf("a TickRate of %d is not within 1 to %d", ticks, maxTickRate)
	}
	r.tickRate, r.interval, r.batch = ticks, nearestInterval(ticks, usualSnapshotRate), 1
	if snapshots != 0 {
		r.interval, err = r.intervalOf("SnapshotRate", snapshots, int64(ticks))
	}
	if inputs != 0 && err == nil {
		r.batch, err = r.intervalOf("InputRate", inputs, maxBatch)
	}
	return err
}

// nearestInterval returns the whole number of ticks in which something happens about so often a second.
func nearestInterval(tickRate, rate int) int64 { return int64(max((tickRate+rate/2)/max(rate, 1), 1)) }

// intervalOf returns the ticks between packets for a rate that the game has set.
func (r *rules) intervalOf(setting string, rate int, longest int64) (int64, error) {
	interval := min(nearestInterval(r.tickRate, rate), longest)
	actual := float64(r.tickRate) / float64(interval)
	if rate < 1 || math.Abs(actual-float64(rate)) >= 1 {
		return 0, fmt.Errorf("its %s of %d is not the TickRate of %d divided by a whole number up to %d: try %.0f",
			setting, rate, r.tickRate, longest, actual)
	}
	return interval, nil
}

// usualMaxLag is the default of AuthorityConfig.MaxLag. A player's buffers hold about three ticks and a snapshot, so
// where ticks are slow it grows, to leave them the same round trip.
func (r *rules) usualMaxLag() time.Duration {
	const roundTrip = 370 * time.Millisecond
	return min(max(roundTrip+r.duration(float64(3+r.interval)), 500*time.Millisecond), maxMaxLag)
}

func (r *rules) setExtrapolation(limit time.Duration) error {
	if limit < 0 || limit > time.Second {
		return fmt.Errorf("a MaxExtrapolation of %v is not within 0 to 1s", limit)
	}
	r.maxAhead, r.easing = r.lag(limit), min(max(int(r.ticks(easeTime)+0.5)/int(r.interval), 1), 4)
	return nil
}

func (r *rules) setInput(instance any) (err error) {
	r.input, err = describe("input", instance)
	if err != nil {
		return err
	}
	r.inputRules = input.Rules{Form: r.input.Forms[schema.Owner], Hold: int64(r.tickRate+3) / 4, Late: int64(r.tickRate)}
	for _, c := range r.input.Columns {
		if c.Audience != schema.Everyone || c.Coarse != 0 {
			return fmt.Errorf("%s is an input, which only the authority is sent: it takes no audience or Coarse", c.Name)
		}
	}
	return nil
}

// hashSource ignores tests and line endings, so that a checkout on Windows gives the same version.
func hashSource(sources []fs.FS) (version string, hasGo bool, err error) {
	h := sha256.New()
	for _, source := range sources {
		err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			hasGo = hasGo || strings.HasSuffix(path, ".go")
			data, err := fs.ReadFile(source, path)
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
			fmt.Fprintf(h, "%q %d %s", path, len(data), data)
			return err
		})
		if err != nil {
			return "", false, fmt.Errorf("reading its Source: %w", err)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:6]), hasGo, nil
}

func hashSchema(r *rules, w *world) string {
	h := sha256.New()
	fmt.Fprintln(h, r.tickRate, r.interval, r.maxPlayers, r.maxAhead, r.input.Columns, w.level.open != nil)
	for _, t := range w.tables {
		fmt.Fprintln(h, "table", t.Name, t.Limit, t.Shared, t.Extrapolated, t.Columns)
	}
	for _, s := range w.events {
		fmt.Fprintln(h, "events", s.Name, s.lasting, s.Columns)
	}
	for _, s := range w.commands {
		fmt.Fprintln(h, "commands", s.Name, s.lasting, s.Columns)
	}
	for _, l := range w.lines {
		fmt.Fprintln(h, "signals", l.name)
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:6])
}
