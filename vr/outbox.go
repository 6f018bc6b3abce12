package vr

import (
	"slices"
	"time"
)

const (
	// A packet's headers cost more than two samples, so at 90 Hz every second frame sends.
	sendGap   = 16 * time.Millisecond
	heartbeat = 200 * time.Millisecond // between samples at rest
	// Samples go on after a motion, to show that it has ended even if a signal is lost.
	linger = 50 * time.Millisecond
	// A sample also says what its screen drew, which matters for a player who holds a guard still against a swing.
	alertGap = 30 * time.Millisecond
)

// outbox chooses which of a tracker's samples to send: all of them in motion, and few at rest.
type outbox struct {
	kept     track
	previous record // the last that was offered
	moved    record // the last that showed motion
	// The newest records of the last signal, and of the one before. Each record goes in two signals.
	sent, repeated time.Duration
}

func (o *outbox) reset() { *o = outbox{kept: o.kept[:0]} }

// offer takes a sample, and returns those that are now to be sent. They are valid until the next call.
func (o *outbox) offer(r *record, alert bool) track {
	first, idle := len(o.kept) == 0, heartbeat
	if alert {
		idle = alertGap
	}
	if !first && r.at-o.previous.at < minGap {
		return nil
	}
	if first || !r.alike(&o.moved) {
		if !first && o.kept.accepts(o.previous.at) {
			o.keep(&o.previous) // or the motion would seem to have begun at the last heartbeat
		}
		o.moved = *r
	}
	if r.at-o.moved.at <= linger || r.at-o.kept.newest().at >= idle {
		o.keep(r)
	}
	o.previous = *r
	if first {
		o.sent = r.at - sendGap
		o.repeated = o.sent
	}
	if o.kept.newest().at-o.sent < sendGap {
		return nil
	}
	signal := o.kept[o.kept.upTo(o.repeated):]
	o.sent, o.repeated = o.kept.newest().at, o.sent
	return signal
}

func (o *outbox) keep(r *record) {
	o.kept = append(slices.Delete(o.kept, 0, max(len(o.kept)+1-maxBatch, 0)), *r)
}
