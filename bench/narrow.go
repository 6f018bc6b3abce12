package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/bench/internal/crowd"
)

func init() {
	register[narrowBench]("narrow", "How stale a player's surroundings get when their link falls to a third, in virtual time.")
}

const (
	staleLimit = 250 * time.Millisecond
	// settling is how long after the fall is counted apart: what was sent before anyone could know must drain first.
	settling = 3 * time.Second
	nearest  = 10
)

type narrowBench struct {
	Duration time.Duration `default:"30s" range:"4s,10m" help:"Virtual time after the fall."`
	Queue    time.Duration `default:"250ms" range:"10ms,10s" help:"The longest that a packet waits at the bottleneck."`
}

type narrowReport struct {
	Links []narrowLink `json:"links"`
}

// narrowLink has, for each frame, the age of the stalest of the player's own entity and the nearest ten.
type narrowLink struct {
	RTT     float64 `json:"rtt_ms"`
	Rate    int64   `json:"bytes_per_s"`
	AtFirst float64 `json:"first_max_ms"`
	// Recovered is when it was last over the limit, within the first seconds.
	Recovered float64 `json:"recovered_after_ms"`
	P99       float64 `json:"p99_ms"`
	Max       float64 `json:"max_ms"`
	Over      float64 `json:"share_over_250_ms"`
	// Farthest is the longest that any entity in view went without an update.
	Farthest float64 `json:"any_max_ms"`

	player *crowd.Player
	ages   []time.Duration
}

// A worldLog is the authority's entities at every tick.
type worldLog []map[riposte.ID]crowd.Entity

// age returns how long before a frame, which is half a tick after the last logged, an entity was as given.
func (l worldLog) age(id riposte.ID, e crowd.Entity) time.Duration {
	ticks := 0
	for ticks < len(l) && l[len(l)-1-ticks][id] != e {
		ticks++
	}
	return (2*time.Duration(ticks) + 1) * time.Second / (2 * crowd.Rate)
}

func (b *narrowBench) measure(ctx context.Context) (report, error) {
	m, err := crowd.Start(ctx, crowd.Config{Clients: 100}, 4*time.Second)
	if err != nil {
		return nil, err
	}
	var log worldLog
	run := func(d time.Duration, each func(elapsed time.Duration)) {
		for start := m.Now; m.Now.Sub(start) < d && err == nil; err = cmp.Or(err, ctx.Err()) {
			_, err = m.Tick()
			log = append(log, maps.Collect(m.Authority.World().Entities.All()))
			each(m.Now.Sub(start))
		}
	}

	r := &narrowReport{}
	for _, i := range []int{0, 25, 50, 75, 99} {
		m.Players[i].Bytes = 0
		r.Links = append(r.Links, narrowLink{player: m.Players[i], RTT: milliseconds(2 * m.Players[i].Net.Down.Delay)})
	}
	run(5*time.Second, func(time.Duration) {})
	for i := range r.Links {
		link, p := &r.Links[i], r.Links[i].player
		link.Rate = int64(p.Bytes / 5 / 3)
		p.Net.Down.Rate, p.Net.Down.Queue = 8*link.Rate, b.Queue
		p.Path.Set(p.Net)
	}
	run(b.Duration, func(elapsed time.Duration) {
		for i := range r.Links {
			r.Links[i].look(log, m.Authority.World(), elapsed)
		}
	})
	for i := range r.Links {
		r.Links[i].sum()
	}
	return r, cmp.Or(err, m.Finish())
}

func (l *narrowLink) look(log worldLog, truth *crowd.World, elapsed time.Duration) {
	now := log[len(log)-1]
	var me crowd.Entity
	for _, e := range truth.Entities.Owned(l.player.View.Me) {
		me = e
	}
	byDistance := slices.SortedFunc(maps.Keys(now), func(a, b riposte.ID) int {
		return cmp.Or(cmp.Compare(now[a].Pos.Dist(me.Pos), now[b].Pos.Dist(me.Pos)), cmp.Compare(a, b))
	})
	var worst time.Duration
	seen := &l.player.View.World.Entities
	for _, id := range byDistance[:1+nearest] {
		held, _ := seen.Latest(id)
		worst = max(worst, log.age(id, held))
	}
	if elapsed <= settling {
		l.AtFirst = max(l.AtFirst, milliseconds(worst))
		if worst >= staleLimit {
			l.Recovered = milliseconds(elapsed)
		}
		return
	}
	l.ages = append(l.ages, worst)
	for id := range seen.All() {
		if held, inView := seen.Latest(id); inView { // one that has just left it is still drawn
			l.Farthest = max(l.Farthest, milliseconds(log.age(id, held)))
		}
	}
}

func (l *narrowLink) sum() {
	l.P99, l.Max = milliseconds(quantile(l.ages, 0.99)), milliseconds(quantile(l.ages, 1))
	for _, age := range l.ages {
		if age >= staleLimit {
			l.Over += 1 / float64(len(l.ages))
		}
	}
}

func (r *narrowReport) table(w io.Writer) {
	fmt.Fprintln(w, "round trip, ms\tbytes a second\tworst at first\trecovered after\tthen p99\tworst\tover 250 ms\tworst of all in view")
	for _, l := range r.Links {
		fmt.Fprintf(w, "%.0f\t%d\t%.0f\t%.0f\t%.0f\t%.0f\t%.2f%%\t%.0f\n",
			l.RTT, l.Rate, l.AtFirst, l.Recovered, l.P99, l.Max, 100*l.Over, l.Farthest)
	}
}
