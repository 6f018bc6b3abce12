package riposte

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/riposte-net/riposte/internal/engine/checkpoint"
	"github.com/riposte-net/riposte/internal/engine/migration"
	"github.com/riposte-net/riposte/transport"
)

// Successor is a client that holds the match's checkpoints, and could carry it on.
type Successor struct {
	Key transport.PublicKey
	Tab uint64
}

// A checkpoint on its way to a successor is 8 bits of kindCheckpoint, a byte that is 1 if it is the host's last, and a
// frame of package checkpoint. Each successor has a stream of its own, so a slow link gets fewer frames and no queue.
const (
	checkpointRate = 10 // a second
	maxUnheld      = 8  // frames
	maxBacklog     = 64 << 10
	// maxHandOver is the longest that a host plays on for a successor to load the level.
	maxHandOver = 2 * time.Second
	// hostGone is the reason with which a host closes, or refuses, when the match goes on elsewhere.
	hostGone = "the match has another host"
)

// estate is the authority's provision for its own end.
type estate struct {
	wanted     int
	heirs      []*peer // the best first
	candidates []*peer
	reviewAt   Tick
	message    []byte
	safe       Tick // the newest that the match would go on from, or from later

	gathering   bool
	gatherUntil time.Time
	handOverBy  Tick
	resigned    bool
}

// A legacy is what one successor has been sent.
type legacy struct {
	encoder checkpoint.Encoder
	unheld  []sentFrame
	held    Tick
	final   bool
}

type sentFrame struct {
	tick Tick
	end  uint64 // in the channel's bytes
}

// Epoch returns the config's.
func (a *Authority[W, I]) Epoch() uint64 { return a.epoch }

// Successors ranges over the clients that could carry the match on, the best first. The lobby must be told of them.
func (a *Authority[W, I]) Successors() iter.Seq[Successor] {
	return func(yield func(Successor) bool) {
		for _, p := range a.estate.heirs {
			if a.estate.names(p) && !yield(Successor{p.Key, p.tab}) {
				return
			}
		}
	}
}

// names reports whether a successor holds all that has been promised to last.
func (e *estate) names(p *peer) bool {
	return p.legacy.final || p.legacy.held != 0 && p.legacy.held >= e.safe
}

// HandOver ends this host's part with nothing lost. After one more tick the successors are sent the last checkpoint,
// and the clients are told to wait for the next host; if there is no successor, the match is closed. Go on calling
// Update until Done. A hosting player who is leaving should close their own client first.
func (a *Authority[W, I]) HandOver() {
	a.estate.handOverBy = cmp.Or(a.estate.handOverBy, a.tick+1+Tick(a.rules.ticks(maxHandOver)))
}

// Resign stops an authority that has been replaced, and tells the clients that it still has to wait for the next host.
// Go on calling Update until Done.
func (a *Authority[W, I]) Resign() { a.resign(hostGone) }

func (a *Authority[W, I]) resign(reason string) {
	a.estate.resigned = true
	a.server.Close(reason)
}

// halted reports whether the match's clock stands: for good, or while its people follow it to this host.
func (a *Authority[W, I]) halted(now time.Time) bool {
	if e := &a.estate; e.gathering {
		a.admit()
		e.gatherUntil = cmp.Or(e.gatherUntil, now.Add(maxGather))
		e.gathering = now.Before(e.gatherUntil) && a.expecting()
	}
	return a.estate.gathering || a.estate.resigned
}

func (a *Authority[W, I]) expecting() bool {
	for i := range a.seats {
		if a.seats[i].expectedUntil != 0 {
			return true
		}
	}
	return false
}

// bequeath runs after each tick.
func (a *Authority[W, I]) bequeath(now time.Time) {
	e := &a.estate
	if e.wanted == 0 {
		e.safe = a.tick
		a.sendReceipts(e.safe)
	} else if e.handOverBy != 0 || a.tick%Tick(max(a.rules.tickRate/checkpointRate, 1)) == 0 {
		a.chooseHeirs(now)
		a.noteHeld()
		a.sendReceipts(e.safe)
		a.sendCheckpoints()
	}
	a.world.results.safe = e.safe
	if e.handOverBy != 0 {
		a.finish()
	}
}

func (a *Authority[W, I]) chooseHeirs(now time.Time) {
	e := &a.estate
	gone := func(p *peer) bool { return p.conn.Err() != nil }
	e.heirs = slices.DeleteFunc(e.heirs, gone)
	if len(e.heirs) == e.wanted && a.tick < e.reviewAt {
		return
	}
	e.candidates, e.reviewAt = e.candidates[:0], a.tick+Tick(a.rules.tickRate)
	for _, p := range a.peers {
		if p.role == Standby && !gone(p) && p.inputs != nil {
			e.candidates = append(e.candidates, p)
		}
	}
	e.heirs = migration.Choose(e.heirs, e.candidates, e.wanted, func(p *peer) time.Duration {
		silence := now.Sub(p.heard)
		if l := p.legacy; l != nil && l.held != 0 && len(l.unheld) > 0 { // one that falls behind holds up every receipt
			silence = max(silence, a.rules.duration(float64(a.tick-l.unheld[0].tick))-p.conn.Stats().RTT)
		}
		return migration.Cost(p.conn.Stats(), silence)
	})
	for _, p := range e.candidates {
		if !slices.Contains(e.heirs, p) {
			p.legacy = nil
		} else if p.legacy == nil {
			p.legacy = new(legacy)
			p.conn.SetPriority(legacyChannel, -1)
		}
	}
}

// noteHeld works out the newest tick that would outlive the host.
func (a *Authority[W, I]) noteHeld() {
	e, safe := &a.estate, Tick(0)
	for _, p := range e.heirs {
		l, acknowledged := p.legacy, p.conn.Progress(legacyChannel).Acknowledged
		for len(l.unheld) > 0 && l.unheld[0].end <= acknowledged {
			l.held = l.unheld[0].tick
			l.unheld = slices.Delete(l.unheld, 0, 1)
		}
		if e.names(p) {
			safe = min(cmp.Or(safe, l.held), l.held)
		}
	}
	// With nobody to carry the match on, there is nothing to wait for. The last host's successors still could.
	if len(e.heirs) == 0 && !a.expecting() {
		safe = a.tick
	}
	e.safe = max(e.safe, safe)
}

func (a *Authority[W, I]) sendCheckpoints() {
	e := &a.estate
	var image *checkpoint.Image
	for _, p := range e.heirs {
		progress, final := p.conn.Progress(legacyChannel), e.handOverBy != 0
		behind := len(p.legacy.unheld) >= maxUnheld || progress.Queued-progress.Acknowledged > maxBacklog
		if p.stage != playing || p.level != a.world.level.levelID || behind && !final {
			continue
		}
		var err error
		if image == nil {
			image, err = a.capture()
		}
		if err == nil {
			err = e.send(p, image, final)
		}
		if err != nil {
			a.abandonHeirs(err)
			return
		}
	}
}

func (e *estate) send(p *peer, image *checkpoint.Image, final bool) error {
	l := p.legacy
	e.message = append(e.message[:0], kindCheckpoint, 0)
	if final {
		e.message[1] = 1
	}
	e.message = append(e.message, l.encoder.Encode(image)...)
	err := p.conn.Send(legacyChannel, e.message)
	if errors.Is(err, transport.ErrBusy) {
		l.encoder = checkpoint.Encoder{} // its stream has a gap, so it begins again
		return nil
	}
	l.unheld = append(l.unheld, sentFrame{Tick(image.Tick), p.conn.Progress(legacyChannel).Queued})
	l.final = final && err == nil
	return err
}

// abandonHeirs turns migration off, in a match whose state cannot be sent.
func (a *Authority[W, I]) abandonHeirs(err error) {
	a.world.mistakes.add("host migration", "was turned off: "+err.Error())
	a.estate.wanted, a.estate.heirs = 0, nil
}

// finish completes a handover, once a successor has been sent the last checkpoint or none will be.
func (a *Authority[W, I]) finish() {
	e, reason := &a.estate, hostGone
	switch final := func(p *peer) bool { return p.legacy.final }; {
	case slices.ContainsFunc(e.heirs, final):
		e.heirs = slices.DeleteFunc(e.heirs, func(p *peer) bool { return !final(p) })
	case len(e.heirs) == 0:
		reason, a.world.results.safe = "the host closed the match", a.tick
		a.flushEvents(a.seats)
	case a.tick < e.handOverBy:
		return
	}
	a.resign(reason)
}
