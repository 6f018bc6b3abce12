package riposte

import (
	"errors"
	"fmt"
	"io"

	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/engine/checkpoint"
	"github.com/riposte-net/riposte/internal/engine/replay"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// A playback draws a file's ticks into a view's world. Its reader keeps a tick ahead of the one that is shown, to have
// something to blend toward.
type playback struct {
	file    *replay.File
	world   *world
	tables  []int     // the file's number for each of the world's
	streams []*stream // the world's events, by the file's number

	reader, hashed *replay.Reader
	shown          *checkpoint.Image
	lost           bool // the reader is not where it should be

	coming []comingEvent // those of the reader's tick
	values []int64       // their rows, end to end
}

// maxReplayedEvents bounds the events of a tick, and those of a type in a frame, whatever a file holds.
const maxReplayedEvents = 1 << 19

type comingEvent struct {
	stream   *stream
	from, to PlayerID
}

func (p *playback) open(file *replay.File, w *world) (err error) {
	game := w.replayHeader()
	if file.Game != game.Game || file.TickRate != game.TickRate {
		return fmt.Errorf("it is of %.64q at %d ticks a second, not %q at %d",
			file.Game, file.TickRate, game.Game, game.TickRate)
	}
	p.tables, err = matchTables(&file.Header, game, replay.Rows)
	if err != nil {
		return err
	}
	events, err := matchTables(&file.Header, game, replay.Events)
	if err != nil {
		return err
	}
	p.streams = make([]*stream, len(file.Tables))
	for i, number := range events {
		p.streams[number] = w.events[i]
	}
	p.file, p.world, p.reader, p.shown = file, w, file.NewReader(), file.NewImage()
	p.reader.Visit, p.shown.Tick = p.hear, file.First-1
	p.lost = p.readAhead() != nil // the first frame says why

	// A replay has one version of a row, which is what every look at it gives.
	w.latest = func(t *store.Table, row *store.Row, values []int64) bool {
		t.Pack(values, row.Data)
		return true
	}
	w.past = func(t *store.Table, row *store.Row, _ PlayerID, _ Lag, values []int64) bool {
		return row.Data != nil && w.latest(t, row, values)
	}
	w.command = func(*stream, []int64) error { return nil }
	w.signal = func(*signalLine, PlayerID, PlayerID, []byte) {}
	return nil
}

// show fills the world with a tick, moved a share of the way to the next.
func (p *playback) show(tick Tick, share float64, viewer PlayerID) (err error) {
	w, stride := p.world, int64(tick)-p.shown.Tick
	empty(w.events)
	seeks := p.lost || stride < 0 || float64(stride) > w.rules.ticks(maxStride)
	if seeks || stride > 0 {
		if seeks {
			err = p.reader.MoveTo(int64(tick))
		} else {
			err = p.playTo(tick, viewer)
		}
		if err == nil {
			err = p.keep()
		}
		p.lost = err != nil
		if p.lost {
			return err
		}
	}
	for _, t := range w.tables {
		p.draw(t, share, !seeks)
	}
	w.sweep(0)
	return nil
}

// playTo brings the reader to a tick, and fires the events on its way.
func (p *playback) playTo(tick Tick, viewer PlayerID) error {
	for {
		values := p.values
		for _, e := range p.coming {
			if s := e.stream; (e.to == 0 || e.to == viewer) && len(s.items) < maxReplayedEvents {
				s.Unpack(s.add(e.from).data, values)
			}
			values = values[len(e.stream.Columns):]
		}
		if p.reader.Image().Tick == int64(tick) {
			return nil
		}
		if err := p.readAhead(); err != nil {
			return err
		}
	}
}

func (p *playback) readAhead() error {
	p.coming, p.values = p.coming[:0], p.values[:0]
	if err := p.reader.Next(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (p *playback) hear(e *replay.Entry) {
	if s := p.streams[e.Table]; s != nil && e.Op == replay.Emit && len(p.coming) < maxReplayedEvents {
		p.coming = append(p.coming, comingEvent{s, PlayerID(e.Identity.Owner), PlayerID(e.To)})
		p.values = append(p.values, e.Values...)
	}
}

// keep makes the reader's tick the one that is shown, and moves the reader on.
func (p *playback) keep() error {
	image := p.reader.Image()
	for i, number := range p.tables {
		for slot := range max(image.Slots(number), p.shown.Slots(number), 1) {
			identity, values, ok := image.Row(number, slot)
			switch {
			case !p.world.couldHold(i, slot, identity, ok) || ok && !p.shown.Fits(number, slot):
				return fmt.Errorf("%w at tick %d: row %d of %s is missing, or out of place",
					ErrReplayDamaged, image.Tick, slot, p.world.tables[i].Name)
			case ok:
				p.shown.Put(number, slot, identity, values)
			default:
				p.shown.Remove(number, slot)
			}
		}
	}
	if err := p.openLevel(image.Blob(replay.LevelBlob)); err != nil {
		return err
	}
	p.shown.Tick = image.Tick
	return p.readAhead()
}

// couldHold reports whether a Value has its one row, and a PerPlayer's row is in its owner's seat.
func (w *world) couldHold(table, slot int, row replica.Identity, present bool) bool {
	switch {
	case table < len(w.single):
		return present && row == replica.Identity{}
	case table < len(w.single)+len(w.seated) && present:
		return row == replica.Identity{Owner: row.Owner} && PlayerID(row.Owner).Seat() == slot
	}
	return true
}

func (p *playback) openLevel(name []byte) error {
	l := &p.world.level
	if len(name) != len(l.hash) {
		return fmt.Errorf("%w: it names no level", ErrReplayDamaged)
	}
	hash := levelHash(name)
	switch data, found := p.file.Levels[hash]; {
	case hash == l.hash || l.open == nil:
	case hash == levelHash{}: // a seek to before the first was set
		l.value, l.data, l.hash = l.unset, nil, hash
	case !found:
		return fmt.Errorf("%w: it lacks a level that it names", ErrReplayDamaged)
	default:
		if err := l.set(data); err != nil {
			return fmt.Errorf("%w: opening its level: %w", ErrReplaySchema, err)
		}
		l.hash = hash
	}
	return nil
}

// draw loads a table's rows. Those that went were destroyed if time has run on, and are only out of view after a seek.
func (p *playback) draw(t *store.Table, share float64, destroyed bool) {
	number, next, values := p.tables[t.Number], p.reader.Image(), p.world.values[:len(t.Columns)]
	t.Gone = t.Gone[:0]
	for slot := range p.shown.Slots(number) {
		identity, row, ok := p.shown.Row(number, slot)
		if old := t.At(slot); old != nil && (!ok || old.Identity != identity) {
			t.Depart(old, destroyed)
		}
		if ok {
			copy(values, row)
			if same, later, stays := next.Row(number, slot); stays && same == identity {
				t.Blend(values, later, share)
			}
			t.Load(int32(slot), identity, values)
		}
	}
}
