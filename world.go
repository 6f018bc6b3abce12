package riposte

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/codec/entropy"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/schema"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// instance is one copy of a game's world: the game's struct, and the machinery that its fields lead to.
type instance[W any] struct {
	state W
	world
}

// world is what the fields of one copy of a world share.
type world struct {
	rules    *rules
	tables   []*store.Table // the ones that are sent, by number
	single   []*store.Table // those of them that are Values
	seated   []*store.Table // and those that have a row for each player
	memories []*store.Table
	events   []*stream
	commands []*stream
	lines    []*signalLine
	saved    []savedPart
	results  results
	level    level

	roster  PerPlayer[seatRow]
	notices Events[noticeRow]

	// Who is running, and when.
	isAuthority bool
	me          PlayerID // whose client has this world
	configured  bool
	phase       phase
	player      PlayerID
	tick        Tick
	clock       time.Duration // see Signals.Now
	turn        uint64        // counts the calls of Predict

	past     func(t *store.Table, r *store.Row, viewer PlayerID, lag Lag, values []int64) bool
	latest   func(t *store.Table, r *store.Row, values []int64) bool // nil on the authority
	command  func(s *stream, values []int64) error
	signal   func(l *signalLine, to, from PlayerID, data []byte)
	mistakes *mistakes
	values   []int64 // scratch for one row
	guesses  []int64 // and for drawAhead
}

type phase uint8

const (
	ruling     phase = iota // Step, Join, Leave or the host: anything may change
	predicting              // only world.player's rows may, and those of shared tables
	viewing                 // nothing may
	surveying               // nor here, but rows may be shown to world.player
)

// A part is a field of a world.
type part interface {
	bind(w *world, name string) error
}

func (g *Game[W, I]) newWorld(r *rules, m *mistakes) (*instance[W], error) {
	if r.maxPlayers < 1 || r.maxPlayers > seatMask {
		return nil, fmt.Errorf("a MaxPlayers of %d is not within 1 to %d", r.maxPlayers, seatMask)
	}
	if r.maxSeats < r.maxPlayers || r.maxSeats > seatMask {
		return nil, fmt.Errorf("a MaxSpectators of %d is not within 0 to %d", g.MaxSpectators, seatMask-r.maxPlayers)
	}
	w := new(instance[W])
	return w, g.reset(w, r, m)
}

// reset makes a world as new.
func (g *Game[W, I]) reset(w *instance[W], r *rules, m *mistakes) error {
	*w = instance[W]{world: world{rules: r, mistakes: m, phase: viewing, values: make([]int64, schema.MaxColumns)}}
	err := errors.Join(w.roster.bind(&w.world, "roster"), w.notices.bind(&w.world, "notices"))
	state := reflect.ValueOf(&w.state).Elem()
	if state.Kind() != reflect.Struct {
		return fmt.Errorf("its world, %s, is not a struct", state.Type())
	}
	err = errors.Join(err, w.bindAll(state, state.Type().Name(), ""))
	if err != nil {
		return err
	}
	w.numberTables()
	w.notices.KeepAcrossLevels()
	w.roster.rows.table.Limit, w.guesses = r.maxSeats, make([]int64, 3*schema.MaxColumns)
	w.notices.Filter(func(to PlayerID, _ Tick, n noticeRow) bool { return !g.FilterRoster || n.Player == to })
	if g.FilterRoster {
		w.roster.FilterForBandwidth()
	}
	if g.Configure != nil {
		g.Configure(&w.state)
	}
	w.configured = true
	return w.checkLimits()
}

// bindAll binds the fields of a world, or of a struct of parts within it, such as another package's.
func (w *world) bindAll(group reflect.Value, world, prefix string) (err error) {
	for field, value := range group.Fields() {
		name := prefix + field.Name
		reachable := reflect.NewAt(field.Type, value.Addr().UnsafePointer()) // even if it is unexported
		if p, ok := reachable.Interface().(part); ok {
			err = errors.Join(err, p.bind(w, name))
		} else if field.Type.Kind() == reflect.Struct {
			err = errors.Join(err, w.bindAll(reachable.Elem(), world, name+"."))
		} else {
			return fmt.Errorf("%s.%s would not be sent: make it a Table, PerPlayer, Value, Events, Commands, Signals, "+
				"Results, Memory, Level, Saved or Scratch", world, name)
		}
	}
	return err
}

// numberTables puts Values first and PerPlayer tables next. Snapshots go in this order, so those are never crowded out.
func (w *world) numberTables() {
	others := slices.DeleteFunc(w.tables, func(t *store.Table) bool {
		return slices.Contains(w.single, t) || slices.Contains(w.seated, t)
	})
	w.tables = slices.Concat(w.single, w.seated, others)
	for number, t := range w.tables {
		t.Number = number
	}
	for _, t := range w.single {
		addAtRest(t, 0, 0)
	}
}

func (w *world) checkLimits() error {
	unsent := max(len(w.memories), len(w.results.boxes), len(w.saved))
	if n := max(len(w.tables), len(w.events), len(w.commands), len(w.lines), unsent); n > replica.MaxTables {
		return fmt.Errorf("its world has %d fields of one sort, and the limit is %d", n-1, replica.MaxTables-1)
	}
	for _, t := range w.tables {
		if t.Limit < 1 || t.Limit > replica.MaxSlots {
			return fmt.Errorf("%s: a limit of %d rows is not within 1 to %d", t.Name, t.Limit, replica.MaxSlots)
		}
		inexact := func(c schema.Column) bool { return c.Audience == schema.Owner || c.Coarse > 1 }
		if i := slices.IndexFunc(t.Columns, inexact); t.Shared && i >= 0 {
			return fmt.Errorf("%s is shared, so everyone predicts from %s: remove its OwnerOnly or Coarse",
				t.Name, t.Columns[i].Name)
		}
	}
	return nil
}

// describe compiles the Describe method of what instance points to.
func describe(name string, instance any) (*schema.Plan, error) {
	kind := reflect.TypeOf(instance).Elem()
	b := schema.NewBuilder(instance)
	if d, ok := instance.(interface{ Describe(*Fields) }); ok {
		d.Describe(&Fields{b})
	} else if kind.Size() > 0 {
		return nil, fmt.Errorf("%s: %s needs a method Describe(f *riposte.Fields)", name, kind)
	}
	plan, err := b.Plan(name)
	if err != nil {
		return nil, err
	}
	for _, form := range plan.Forms {
		if bits := entropy.PlainBound(form); bits > replica.MaxRowBits {
			return nil, fmt.Errorf("%s can take %d bytes, and a row must fit in %d: narrow its ranges, or split it",
				kind.Name(), bits/8, replica.MaxRowBits/8)
		}
	}
	return plan, nil
}

// configurable reports whether Game.Configure is running.
func (w *world) configurable(name string) bool {
	if w.configured {
		w.mistakes.add(name, "was configured outside Game.Configure, which was ignored")
	}
	return !w.configured
}

// enter sets who is running.
func (w *world) enter(p phase, player PlayerID) {
	w.phase, w.player = p, player
	w.turn++
}

// mayChange reports whether whoever is running may change a thing, which may be one that is theirs to predict.
func (w *world) mayChange(table string, predicted bool) bool {
	switch {
	case w.phase == ruling || w.phase == predicting && predicted:
		return true
	case w.phase == predicting && w.player == 0:
		w.mistakes.add(table, "was changed by Advance, which may only edit and remove shared rows: do that in Step")
	case w.phase == predicting:
		w.mistakes.add(table, "was changed by Predict in a row that its player does not own: do that in Step")
	case w.phase == surveying:
		w.mistakes.add(table, "was changed by Interest, which only reads: do that in Step, or in a Scratch")
	default:
		w.mistakes.add(table, "was changed through a view, which is read-only: use an input or a command")
	}
	return false
}

func (w *world) mayEdit(t *store.Table, row *store.Row) bool {
	return w.mayChange(t.Name, t.PredictedBy(uint32(w.player), row.Identity))
}

// ordinals numbers what one call of Predict spawns in a table, or emits in a stream.
type ordinals struct {
	turn uint64
	used int
}

func (o *ordinals) next(w *world, name string) (uint8, bool) {
	if o.turn != w.turn {
		o.turn, o.used = w.turn, 0
	}
	o.used++
	if o.used > 256 {
		w.mistakes.add(name, "got more than 256 additions from one call of Predict: the rest were dropped")
		return 0, false
	}
	return uint8(o.used - 1), true
}

// mistakes reports each mistake in a game's rules once.
type mistakes struct {
	report func(error)
	seen   map[[2]string]bool
}

func ignore(error) {}

func (m *mistakes) add(subject, problem string) {
	if m.isNew(subject, problem) {
		m.report(errors.New(subject + " " + problem))
	}
}

// isNew reports whether a mistake is to be reported, and remembers it.
func (m *mistakes) isNew(subject, problem string) bool {
	if m.report == nil || m.seen[[2]string{subject, problem}] {
		return false
	}
	if m.seen == nil {
		m.seen = map[[2]string]bool{}
	}
	m.seen[[2]string{subject, problem}] = true
	return true
}

func (m *mistakes) clamped(c *schema.Column) {
	const problem = "went out of the range that Describe gives it"
	if !m.isNew(c.Name, problem) {
		return
	}
	limits := ""
	if c.Kind == schema.Number && c.Step == 0 {
		limits = fmt.Sprintf(", %d to %d", c.Min, c.Max)
	} else if c.Kind == schema.Number {
		limits = fmt.Sprintf(", %.9g to %.9g", float64(c.Min)*c.Step, float64(c.Max)*c.Step)
	}
	m.report(fmt.Errorf("%s %s%s, and was clamped: widen the range, or keep the value within it", c.Name, problem, limits))
}

// check reports a column that Pack clamped.
func (m *mistakes) check(plan *schema.Plan, column int) {
	if column != schema.Fine {
		m.clamped(&plan.Columns[column])
	}
}
