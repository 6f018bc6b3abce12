package riposte

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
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
	Version string

	// TickRate is the ticks a second, up to 240. The default is 60.
	TickRate int
	// SnapshotRate is how often a second clients are sent the world. It must divide TickRate. The default is the
	// highest rate up to 30 that does.
	SnapshotRate int
	// InputRate is how often a second a client sends its inputs, several to a packet. It must divide TickRate, which is
	// the default. A lower rate saves packets, and the others see each input later by the wait.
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
	// and its Notices only its own.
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

// Fingerprint returns what the handshake compares: the game's name, its schema and the version of its rules. It
// returns an error if the game is wrongly described.
func (g *Game[W, I]) Fingerprint() (string, error) {
	r, _, err := g.compile(nil)
	if err != nil {
		return "", err
	}
	return g.Name + "/" + r.schema + "/" + r.version, nil
}

const (
	maxTickRate  = 240
	maxBatch     = 8
	maxNameBytes = 64
	maxMaxLag    = time.Second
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

// compile checks the game, and makes a first copy of its world.
func (g *Game[W, I]) compile(report func(error)) (*rules, *instance[W], error) {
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
	if err == nil && r.version == "" {
		r.version, err = hashSource(g.Source)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w %s: %w", ErrInvalidGame, g.Name, err)
	}
	r.layout.Horizon = int64(r.ticks(maxMaxLag)) + int64(4+r.easing)*r.interval
	for _, t := range w.tables {
		urgent := t.Number < len(w.single) || t.Shared
		r.layout.Tables = append(r.layout.Tables, replica.Table{Table: t.Table, Limit: t.Limit, Urgent: urgent})
	}
	r.schema = hashSchema(r, &w.world)
	return r, w, nil
}

func (r *rules) setRates(ticks, snapshots, inputs int) error {
	if ticks < 1 || ticks > maxTickRate {
		return fmt.Errorf("a TickRate of %d is not within 1 to %d", ticks, maxTickRate)
	}
	if snapshots == 0 {
		for snapshots = 30; ticks%snapshots != 0; {
			snapshots--
		}
	}
	if snapshots < 1 || ticks%snapshots != 0 {
		return fmt.Errorf("a SnapshotRate of %d does not divide the TickRate of %d", snapshots, ticks)
	}
	inputs = cmp.Or(inputs, ticks)
	if inputs < 1 || ticks%inputs != 0 || ticks/inputs > maxBatch {
		return fmt.Errorf("an InputRate of %d does not divide the TickRate of %d, by %d at most", inputs, ticks, maxBatch)
	}
	r.tickRate, r.interval, r.batch = ticks, int64(ticks/snapshots), int64(ticks/inputs)
	return nil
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
	r.inputRules = input.Rules{Form: r.input.Forms[schema.Owner], Hold: int64(r.tickRate+3) / 4}
	for _, c := range r.input.Columns {
		if c.Audience != schema.Everyone || c.Coarse != 0 {
			return fmt.Errorf("%s is an input, which only the authority is sent: it takes no audience or Coarse", c.Name)
		}
	}
	return nil
}

// hashSource ignores tests and line endings, so that a checkout on Windows gives the same version.
func hashSource(sources []fs.FS) (string, error) {
	h := sha256.New()
	for _, source := range sources {
		err := fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(path, "_test.go") {
				return err
			}
			data, err := fs.ReadFile(source, path)
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
			fmt.Fprintf(h, "%q %d %s", path, len(data), data)
			return err
		})
		if err != nil {
			return "", fmt.Errorf("reading its Source: %w", err)
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:6]), nil
}

func hashSchema(r *rules, w *world) string {
	h := sha256.New()
	fmt.Fprintln(h, r.tickRate, r.interval, r.maxPlayers, r.maxAhead, r.input.Columns, w.level.open != nil)
	for _, t := range w.tables {
		fmt.Fprintln(h, "table", t.Name, t.Limit, t.Shared, t.Extrapolated, t.Columns)
	}
	for _, s := range w.events {
		fmt.Fprintln(h, "events", s.Name, s.Columns)
	}
	for _, s := range w.commands {
		fmt.Fprintln(h, "commands", s.Name, s.Columns)
	}
	for _, l := range w.lines {
		fmt.Fprintln(h, "signals", l.name)
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:6])
}
