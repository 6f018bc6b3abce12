package riposte

import (
	"cmp"
	"math"
	"time"
	"unsafe"

	"github.com/riposte-net/riposte/internal/codec/bitpack"
	"github.com/riposte-net/riposte/internal/codec/input"
	"github.com/riposte-net/riposte/internal/codec/replica"
	"github.com/riposte-net/riposte/internal/codec/timing"
	"github.com/riposte-net/riposte/internal/engine/events"
	"github.com/riposte-net/riposte/internal/engine/store"
)

// A session is a client's play on one level: one stream of snapshots, and the two clocks that follow it.
//
//	          others are drawn     newest snapshot      the authority      own rows are predicted
//	ticks  ---------|--------------------|-------------------|---------------------|------>
//	           clock - delay                                                  clock + lead
type session[W, I any] struct {
	*Client[W, I]
	start
	level    openLevel
	number   int // among the client's sessions
	over     bool
	receipts uint64 // the batches of events that it has given one for

	received *replica.Receiver
	first    int64 // the tick of the first whole snapshot
	whole    int64 // and of the newest
	ackDue   bool
	sentAt   float64

	lead, delay timing.Buffer
	frameAt     float64
	now         float64 // the moment that is predicted
	ahead       float64 // how fully the others are extrapolated, from 0 to 1
	controls    I

	predictor[W, I]
}

// Margins above what the packets have needed, in ticks. The lead's covers the wait for the next frame, which changes as
// the clock is eased.
const leadMargin, delayMargin = 1, 0.25

func newSession[W, I any](c *Client[W, I], st start, level openLevel) *session[W, I] {
	s := &session[W, I]{
		Client: c, start: st, level: level, number: c.events.Session(),
		received: replica.NewReceiver(c.rules.layout, uint32(st.player), st.mark),
		lead:     timing.NewBuffer(c.rules.tickRate, leadMargin), delay: timing.NewBuffer(c.rules.tickRate, delayMargin),
	}
	s.received.Skims, s.lead.Urgent = c.blind, true
	c.events.Begin(st.mark.Tick, st.term, st.fork, st.migrates)
	if c.drawing.Extrapolate {
		s.ahead = 1
	}
	s.predictor = predictor[W, I]{
		advance: c.game.Advance, world: c.predicted, me: st.player, dice: st.seed, lagLimit: st.maxLag,
		inputs: input.NewOutbox(c.rules.inputRules, st.mark.Tick, st.presses), queue: c.events, shown: &c.viewed.world,
	}
	roster := c.predicted.roster.rows.table.Number
	s.trail = store.NewTrail(c.predicted.tables, roster, uint32(st.player), c.rules.interval, input.Memory)
	if st.player.Seat() < c.rules.maxPlayers {
		s.predict = c.game.Predict
	}
	return s
}

// attach makes the client's two worlds this session's.
func (s *session[W, I]) attach() {
	if s.drawn == s {
		return
	}
	s.view.Me, s.view.Spectator = s.player, s.player.Seat() >= s.rules.maxPlayers
	s.drawn, s.view.Remote = s, 0
	for _, w := range [...]*world{&s.viewed.world, &s.predicted.world} {
		w.me, w.past, w.latest = s.player, s.drawnIn(w), s.latest
		w.level.hash, w.level.value = s.level.hash, s.level.value
	}
	s.viewed.enter(viewing, s.player)
}

// maxEnded bounds the last views that wait for a client which draws no frames.
const maxEnded = 8

// endSession ends the present session, if there is one, and keeps it for a last view if it has events left.
func (c *Client[W, I]) endSession(why events.Ending) {
	s := c.session
	if s == nil {
		return
	}
	if s.whole == 0 {
		why = events.Interrupted
	}
	receipts, left := c.events.End(why)
	s.sendEventReceipt(receipts)
	c.session, s.over = nil, true
	if left {
		c.ended = append(c.ended[max(len(c.ended)+1-maxEnded, 0):], s)
	}
}

// readSnapshot takes in one part of a snapshot.
func (s *session[W, I]) readSnapshot(r *bitpack.Reader, at time.Time) error {
	before, arrival := s.received.Tick(), s.clock(at)
	outcome, err := s.received.Read(r)
	s.ackDue = true
	if outcome == replica.Ignored {
		return err
	}
	tick := s.received.Tick()
	if !s.blind {
		if lead, ok := s.inputs.ReadReport(r, tick); ok && tick != before {
			s.lead.Add(lead)
		}
		s.events.ReadStatus(r, tick)
	}
	if outcome != replica.Whole {
		return r.Err()
	}

	if s.whole == 0 || s.blind || arrival+s.lead.Target() < float64(tick) {
		// Until the authority reports on an input, a round trip and a slow frame say when one would reach it. A clock
		// that is behind the snapshots makes no inputs to report on.
		const slowFrame = 50 * time.Millisecond
		s.lead.Add(float64(tick) + s.rules.ticks(s.link.Conn().Stats().RTT+slowFrame) - arrival)
	}
	if s.whole == 0 {
		s.first, s.whole = tick, tick-s.rules.interval
	}
	// The view could not pass the snapshot before this one until this one came.
	s.delay.Typical = s.drawing.Extrapolate
	s.delay.Add(arrival - float64(s.whole))
	s.stats.Snapshots++
	s.stats.LongestGap = max(s.stats.LongestGap, at.Sub(cmp.Or(s.snapshotAt, at)))
	s.whole, s.snapshotAt = tick, at
	if s.received.Sound() {
		s.events.Snapshot(tick)
	}
	return r.Err()
}

// writeUpdate writes the acknowledgement and the inputs, and reports whether they are due.
func (s *session[W, I]) writeUpdate(w *bitpack.Writer, clock float64) bool {
	// An acknowledgement waits a little for an input to ride with.
	if s.inputs.Unsent() < s.rules.batch && (!s.ackDue || clock-s.sentAt < float64(s.rules.batch)+0.5) {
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
	if now < s.now-hold && !s.over {
		// The authority stalled, or a long queue drained. Waiting for it would leave the controls dead for as long.
		s.now = now
		s.rewind(int64(now))
	}
	if s.over {
		v.Remote, now = max(v.Remote, float64(s.whole)), float64(s.whole)
	}
	s.now = max(now, s.now)

	if s.blind {
		s.sendBlindly(clock, controls)
		return
	}
	s.easeAhead(elapsed)
	s.setActive(!s.drawing.NoPrediction)
	s.correct()
	if !s.over {
		s.events.Back()
	}
	s.sample(controls)
	s.catchUp(clock, elapsed)
	v.Tick, v.Now = Tick(s.inputs.Tick()), s.now
	v.Ahead = s.rules.lagOf(s.inputs.Pending(), input.MaxLag).ahead().Ticks()
	s.draw(elapsed)
	if s.drawing.NoPrediction {
		v.Now = v.Remote
	}

	// An extrapolating view means to run close to the newest snapshot, and is carried on for two intervals past it.
	s.stats.Frames++
	if v.Remote > newest+min(v.Ahead, float64(2*s.rules.interval)) {
		s.stats.StalledFrames++
	}
	s.stats.InputLead, s.stats.ViewDelay = s.rules.duration(s.now-newest), s.rules.duration(newest-v.Remote)
}

// sendBlindly is all of a frame that the authority can notice.
func (s *session[W, I]) sendBlindly(clock float64, controls I) {
	s.sample(controls)
	for s.inputs.Tick() < int64(s.now) {
		s.inputs.Commit(clock, s.inputs.Tick()+1 == int64(s.now))
	}
	s.view.Tick, s.view.Now = Tick(s.inputs.Tick()), s.now
	s.stats.Frames++
}

// easeAhead follows a switch of drawing, so slowly that the others still seem to run at about half their speed.
func (s *session[W, I]) easeAhead(elapsed float64) {
	step := elapsed / max(2*s.rules.maxAhead.Ticks(), 1)
	if !s.drawing.Extrapolate {
		step = -step
	}
	s.ahead = min(max(s.ahead+step, 0), 1)
}

// sample rounds the frame's controls, as the authority will get them.
func (s *session[W, I]) sample(controls I) {
	w, plan := s.predicted, s.rules.input
	s.controls = controls
	w.mistakes.check(plan, plan.Pack(w.values, unsafe.Pointer(&s.controls)))
	lag := min(math.Round((s.now-s.view.Remote)*input.LagUnit), input.MaxLag)
	s.inputs.Sample(w.values[:len(plan.Columns)], int64(max(lag, 0)), int64(s.ahead*input.FullyAhead), s.received.Tick())
}

// maxFrame is the longest frame whose every tick gets its controls. The ticks before that are missed.
const maxFrame = 250 * time.Millisecond

// catchUp predicts the ticks that have come due, for the first time.
func (s *session[W, I]) catchUp(clock, elapsed float64) {
	due := int64(s.now)
	controlled := int64(math.Ceil(min(elapsed, s.rules.ticks(maxFrame)))) + 1
	for tick := s.inputs.Tick() + 1; tick <= due; tick++ {
		if due-tick < controlled {
			s.step(s.inputs.Commit(clock-(s.now-float64(tick)), tick == due), false)
		} else {
			s.step(s.inputs.Skip(), false)
		}
	}
}
