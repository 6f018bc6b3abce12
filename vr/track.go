package vr

import (
	"slices"
	"sort"
	"time"
)

// track is one player's recent records, oldest first. Screens and the authority's look into the past read it alike.
type track []record

const (
	minGap  = 5 * time.Millisecond   // between samples: those of a faster tracker are skipped
	maxLead = 100 * time.Millisecond // the furthest that a pose is guessed past the newest sample

	span     = maxLag + 2*maxLead
	maxTrack = int(span/minGap) + 2
)

func (t track) newest() *record { return &t[len(t)-1] }

// accepts reports whether a sample of this time would be news.
func (t track) accepts(at time.Duration) bool { return len(t) == 0 || at-t.newest().at >= minGap }

// add appends a record, and drops those that are no longer needed to draw the last span.
func (t *track) add(r *record) {
	*t = append(slices.Delete(*t, 0, max(t.upTo(r.at-span)-1, 0)), *r)
}

// upTo returns how many records are no later than a moment.
func (t track) upTo(moment time.Duration) int {
	return sort.Search(len(t), func(i int) bool { return t[i].at > moment })
}

// atRest reports whether the track shows no motion to go on with.
func (t track) atRest() bool {
	return len(t) < 2 || t.newest().alike(&t[len(t)-2])
}

// movesAfter reports whether the track shows motion at a moment or since.
func (t track) movesAfter(moment time.Duration) bool {
	return moment-t.newest().at < maxLead && !t.newest().alike(&t[max(t.upTo(moment)-2, 0)])
}

// draw returns the body at a moment. The track must not be empty.
func (t track) draw(moment time.Duration) Avatar {
	n := t.upTo(moment)
	switch n {
	case 0:
		return Avatar{Body: t[0].body(), At: t[0].at}
	case len(t):
		return t.guess(moment)
	}
	a, b := &t[n-1], &t[n]
	if a.cuts != b.cuts {
		return Avatar{Body: a.body(), At: moment}
	}
	return Avatar{Body: a.body().blend(b.body(), float64(moment-a.at)/float64(b.at-a.at)), At: moment}
}

// guess draws a moment past the newest record.
func (t track) guess(moment time.Duration) Avatar {
	b := t.newest()
	if t.atRest() {
		return Avatar{Body: b.body(), At: moment}
	}
	a, past := &t[len(t)-2], min(moment-b.at, maxLead)
	if b.jumped {
		return Avatar{Body: b.body(), At: b.at, Guessed: true}
	}
	// A swing is an arc that soon ends, so the guess slows as it goes.
	ahead := float64(past) / (1 + float64(past)/float64(maxLead))
	return Avatar{Body: a.body().blend(b.body(), 1+ahead/float64(b.at-a.at)), At: b.at + past, Guessed: true}
}
