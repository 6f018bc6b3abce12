package riposte

import (
	"math"
	"time"
	"unsafe"

	"github.com/riposte-net/riposte/bitpack"
	"github.com/riposte-net/riposte/internal/input"
	"github.com/riposte-net/riposte/internal/replica"
	"github.com/riposte-net/riposte/internal/store"
	"github.com/riposte-net/riposte/internal/timing"
)

// A session is a client's play on one level: one stream of snapshots, and the two clocks that follow it.
//
//	          others are drawn     newest snapshot      the authority      own rows are predicted
//	ticks  ---------|--------------------|-------------------|---------------------|------>
//	           clock - delay                                                  clock + lead
type session[W, I any] struct {
	*Client[W, I]
	start

	received *replica.Receiver
	first    int64   // the tick of the first whole snapshot
	whole    int64   // and of the newest
	wholeAt  float64 // when that arrived
	ackDue   bool
	sentAt   float64

	lead, delay timing.Buffer
	frameAt     float64
	controls    I

	predictor[W, I]
}

// Margins above what the packets have needed, in ticks. The lead's covers the wait for the next frame, which changes as
// the clock is eased.
const leadMargin, delayMargin = 1, 0.25

func newSession[W, I any](c *Client[W, I], st start) *session[W, I] {
	s := &session[W, I]{
		Client: c, start: st, received: replica.NewReceiver(c.rules.layout, uint32(st.player), st.mark),
		lead: timing.NewBuffer(c.rules.tickRate, leadMargin), delay: timing.NewBuffer(c.rules.tickRate, delayMargin),
	}
	s.predictor = predictor[W, I]{
		predict: c.game.Predict, world: c.predicted, me: st.player, dice: st.seed,
		inputs: input.NewOutbox(c.rules.inputRules, st.mark.Tick),
	}
	c.view.Me, c.view.Now, c.view.Remote = st.player, 0, 0
	c.viewed.past, c.predicted.past = s.drawnIn(&c.viewed.world), s.drawnIn(&c.predicted.world)
	c.viewed.enter(viewing, st.player)
	return s
}

// readSnapshot takes in one part of a snapshot.
func (s *session[W, I]) readSnapshot(r *bitpack.Reader, arrival float64) error {
	before := s.received.Tick()
	outcome, err := s.received.Read(r)
	if s.ackDue = true; outcome == replica.Ignored {
		return err
	}
	tick := s.received.Tick()
	if lead, ok := s.inputs.ReadReport(r, tick); ok && tick != before {
		s.lead.Add(lead)
	}
	if outcome != replica.Whole {
		return r.Err()
	}

	if s.whole == 0 {
		// Until the authority reports on an input, a round trip and a slow frame say when one would reach it.
		const slowFrame = 50 * time.Millisecond
		s.lead.Add(float64(tick) + s.rules.ticks(s.link.Conn().Stats().RTT+slowFrame) - arrival)
		s.first, s.whole, s.wholeAt = tick, tick-s.rules.interval, arrival
	}
	// The view could not pass the snapshot before this one until this one came.
	s.delay.Add(arrival - float64(s.whole))
	s.stats.Snapshots++
	s.stats.LongestGap = max(s.stats.LongestGap, s.rules.duration(arrival-s.wholeAt))
	s.whole, s.wholeAt = tick, arrival
	return r.Err()
}

// writeUpdate writes the acknowledgement and the inputs, and reports whether they are due.
func (s *session[W, I]) writeUpdate(w *bitpack.Writer, clock float64) bool {
	// An acknowledgement waits a little for an input to ride with.
	if !s.inputs.Unsent() && (!s.ackDue || clock-s.sentAt < 1.5) {
		return false
	}
	s.ackDue, s.sentAt = false, clock
	w.Reset()
	s.received.WriteAck(w)
	// An input that is older than the lead's spread would come too late. Two more show when the spread should grow.
	s.inputs.Write(w, int64(s.lead.Spread())+2)
	return true
}

// maxHold is the longest that either of the view's moments stands still to let the authority catch up with it.
const maxHold = 250 * time.Millisecond

// frame brings the view to a time on the client's clock.
func (s *session[W, I]) frame(clock float64, controls I) {
	v, elapsed := &s.view, 0.0
	if s.frameAt != 0 {
		elapsed = max(clock-s.frameAt, 0)
	}
	s.frameAt = clock
	newest, hold := float64(s.received.Tick()), s.rules.ticks(maxHold)
	v.Remote = max(min(clock-s.delay.Offset(clock), newest+hold), v.Remote, float64(s.first))
	// Prediction stops short of outrunning the inputs that it must replay.
	now := max(min(clock+s.lead.Offset(clock), float64(s.whole+input.Memory-2)), float64(s.whole))
	if now < v.Now-hold {
		// The authority stalled, or a long queue drained. Waiting for it would leave the controls dead for as long.
		v.Now = now
		s.rewind(int64(now))
	}
	v.Now = max(now, v.Now)

	if s.reconcile(s.received, s.whole) {
		s.stats.Corrections++
	}
	s.sample(controls)
	s.advance(clock, elapsed)
	v.Tick = Tick(s.inputs.Tick())
	s.draw(elapsed)

	s.stats.Frames++
	if v.Remote > newest {
		s.stats.StalledFrames++
	}
	s.stats.InputLead, s.stats.ViewDelay = s.rules.duration(v.Now-newest), s.rules.duration(newest-v.Remote)
}

// sample rounds the frame's controls, as the authority will get them.
func (s *session[W, I]) sample(controls I) {
	w, plan := s.predicted, s.rules.input
	s.controls = controls
	w.mistakes.check(plan, plan.Pack(w.values, unsafe.Pointer(&s.controls)))
	lag := min(math.Round((s.view.Now-s.view.Remote)*input.LagUnit), float64(s.maxLag))
	s.inputs.Sample(w.values[:len(plan.Columns)], int64(max(lag, 0)), s.received.Tick())
}

// maxFrame is the longest frame whose every tick gets its controls. The ticks before that are missed.
const maxFrame = 250 * time.Millisecond

// advance predicts the ticks that have come due, for the first time.
func (s *session[W, I]) advance(clock, elapsed float64) {
	due := int64(s.view.Now)
	controlled := int64(math.Ceil(min(elapsed, s.rules.ticks(maxFrame)))) + 1
	for tick := s.inputs.Tick() + 1; tick <= due; tick++ {
		if due-tick < controlled {
			s.step(s.inputs.Commit(clock - (s.view.Now - float64(tick))))
		} else {
			s.step(s.inputs.Skip())
		}
		s.events.predict(&s.predicted.world, &s.viewed.world, s.me, Tick(tick), Tick(tick-input.Memory))
	}
}

// draw fills the view's world.
func (s *session[W, I]) draw(elapsed float64) {
	w, v := &s.viewed.world, &s.view
	for _, t := range w.tables {
		t.Gone = t.Gone[:0]
		for _, track := range s.received.Tracks(t.Number) {
			s.drawTrack(t, track)
		}
		for row := range t.Unloaded {
			if !s.predicts(row.Identity) { // it went so long ago that its track has too
				t.Depart(row, false)
			}
		}
	}
	if s.predict != nil {
		s.drawOwn(w, v.Now-float64(v.Tick), s.rules.duration(elapsed))
	}
	w.sweep(s.me)
	s.events.fire(w, v.Remote)
	w.tick = v.Tick
	v.dice.seed(^s.seed, s.me, v.Tick)
}

// drawTrack loads one slot's row into the view, unless it is predicted.
func (s *session[W, I]) drawTrack(t *store.Table, track *replica.Track) {
	values := s.viewed.values[:len(t.Columns)]
	identity, state := s.received.Draw(values, t.Number, track, s.view.Remote)
	if old := t.At(int(track.Slot)); old != nil && !s.predicts(old.Identity) && (state != replica.Present || old.Identity != identity) {
		t.Depart(old, state != replica.Absent)
	}
	if state == replica.Present && !s.predicts(identity) {
		t.Load(track.Slot, identity, values)
	}
}

func (w *world) sweep(me PlayerID) {
	for _, t := range w.tables {
		t.Sweep(uint32(me))
	}
}

// drawnIn returns a client's look into the past, which for any viewer is its own.
func (s *session[W, I]) drawnIn(w *world) func(*store.Table, *store.Row, PlayerID, Lag, []int64) bool {
	return func(t *store.Table, row *store.Row, _ PlayerID, lag Lag, values []int64) bool {
		track := s.received.Track(t.Number, row.Slot)
		if track == nil {
			return false
		}
		identity, state := s.received.Draw(values[:len(t.Columns)], t.Number, track, float64(w.tick)-lag.Ticks())
		return state == replica.Present && identity == row.Identity
	}
}
