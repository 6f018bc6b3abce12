//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"github.com/riposte-net/riposte/bench/internal/soak"
)

func init() {
	register[soakBench]("soak", "Whether a server and a lobby leak while players join, leave and die.")
}

type soakBench struct {
	Duration time.Duration `default:"30m" range:"1s,72h" help:"How long players come and go, not counting the rests."`
	Spells   int           `default:"6" range:"2,1000" help:"Into how many spells that is cut. A rest follows each."`
	Matches  int           `default:"32" range:"2,1024" help:"The server's --matches."`
	Seats    int           `default:"6" range:"2,32" help:"The server's --max-players."`
	Slack    float64       `default:"4" range:"0,1000" placeholder:"MB" help:"By how much a live heap may grow from the first rest."`
}

type soakReport struct {
	Rests []soak.Rest `json:"rests"`
}

func (b *soakBench) measure(ctx context.Context) (report, error) {
	rig, err := soak.Start(ctx, b.Matches, b.Seats, b.Slack)
	if err != nil {
		return nil, err
	}
	defer rig.Close()
	r := new(soakReport)
	for spell := range b.Spells {
		if err := rig.Churn(ctx, b.Duration/time.Duration(b.Spells)); err != nil {
			return nil, err
		}
		rest, err := rig.Rest(ctx, r.Rests)
		if err != nil {
			return nil, err
		}
		r.Rests = append(r.Rests, rest)
		fmt.Fprintf(os.Stderr, "rest %d of %d: server %v; lobby %v\n", spell+1, b.Spells, rest.Server, rest.Lobby)
	}
	last := r.Rests[b.Spells-1]
	return r, errors.Join(last.Grown(r.Rests[0], b.Slack), last.Covered(), rig.Stop(syscall.SIGTERM))
}

func (r *soakReport) table(w io.Writer) {
	fmt.Fprintln(w, "rest\tjoined\tkilled\ttimed out\tmatches opened\tserver\tlobby")
	for i, rest := range r.Rests {
		fmt.Fprintf(w, "%d\t%.0f\t%d\t%.0f\t%.0f\t%v\t%v\n",
			i+1, rest.Joined, rest.Killed, rest.TimedOut, rest.Opened, rest.Server, rest.Lobby)
	}
	fmt.Fprintln(w, "\nNothing grew, and both ended cleanly on SIGTERM.")
}
