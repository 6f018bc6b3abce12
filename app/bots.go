package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/play"
)

// joinLimit is how long bots waits for a server that has accepted a client to send it a world.
const joinLimit = time.Minute

// maxClients is the most that bots runs.
const maxClients = 4096

type botsFlags struct {
	Join     string        `default:"127.0.0.1:7777" placeholder:"HOST:PORT" help:"The server (${default})."`
	Players  int           `default:"${players}" help:"How many clients join."`
	Duration time.Duration `default:"1m" help:"How long they play, once all have joined."`
	Spectate bool          `help:"Watch, and take no seats."`
	guestFlags
	jsonFlag
}

func (botsFlags) Help() string {
	return examples("bots --join 127.0.0.1:7777 --players 8 --duration 1m", "bots --net wifi --json")
}

// A botResult is how one client fared.
type botResult struct {
	joined bool
	err    error
	stats  riposte.ClientStats
}

func (inv *invocation[W, I]) bots(parent context.Context, flags botsFlags) error {
	err := cmp.Or(within("--players", flags.Players, 1, maxClients), positive("--duration", flags.Duration))
	if err != nil {
		return err
	}
	venue := inv.venue(flags.Join, flags.guestFlags)
	venue.config.Spectate = flags.Spectate
	ctx, stop := context.WithCancel(parent)
	defer stop()
	results, arrivals := make([]botResult, flags.Players), make(chan error, flags.Players)
	var running sync.WaitGroup
	for i := range results {
		running.Go(func() { results[i] = inv.runBot(ctx, venue, i, arrivals) })
	}
	joinErr := awaitArrivals(ctx, arrivals, flags.Players)
	if joinErr == nil {
		inv.note("%d joined %s; playing for %v", flags.Players, flags.Join, flags.Duration)
		defer time.AfterFunc(flags.Duration, stop).Stop()
	} else {
		joinErr = joinError(venue, joinErr)
		stop()
	}
	running.Wait()
	if joinErr != nil && !flags.JSON {
		return joinErr
	}
	return errors.Join(joinErr, inv.print(flags.JSON, summarise(results)))
}

// awaitArrivals waits until every client has joined or failed to, and returns the first failure.
func awaitArrivals(ctx context.Context, arrivals <-chan error, players int) (first error) {
	limit := time.After(joinLimit)
	for range players {
		select {
		case err := <-arrivals:
			first = cmp.Or(first, err)
		case <-limit:
			return cmp.Or(first, fmt.Errorf("the server sent no world within %v", joinLimit))
		case <-ctx.Done():
			return cmp.Or(first, errors.New("interrupted"))
		}
	}
	return first
}

// runBot plays one client until ctx ends. It sends arrivals nil once it is playing, or why it never will.
func (inv *invocation[W, I]) runBot(ctx context.Context, venue Venue, i int, arrivals chan<- error) (r botResult) {
	name := fmt.Sprint("Client ", i+1)
	client, err := inv.joinBot(venue, name)
	if err == nil {
		err = client.RunBot(ctx, func() {
			r.joined = true
			arrivals <- nil
		})
		r.stats = client.Stats()
		_ = client.Close()
	}
	if r.err = err; err != nil && r.joined {
		inv.log.Warn("disconnected", "name", name, "reason", err)
	} else if err != nil {
		arrivals <- err
	}
	return r
}

func (inv *invocation[W, I]) joinBot(venue Venue, name string) (*play.Client[W, I], error) {
	link, config, err := venue.Dial()
	if err != nil {
		return nil, err
	}
	config.Name = name
	return play.Join(inv.Game, link, config)
}

type botsFigures struct {
	Joined       int     `json:"joined"`
	Disconnects  int     `json:"disconnects"`
	Snapshots    uint64  `json:"snapshots"`      // the fewest that any client received
	LongestGapMS float64 `json:"longest_gap_ms"` // between snapshots, the worst
}

func summarise(results []botResult) (f botsFigures) {
	for _, r := range results {
		if !r.joined {
			continue
		}
		if f.Joined++; f.Joined == 1 || r.stats.Snapshots < f.Snapshots {
			f.Snapshots = r.stats.Snapshots
		}
		if r.err != nil {
			f.Disconnects++
		}
		f.LongestGapMS = max(f.LongestGapMS, float64(r.stats.LongestGap.Microseconds())/1000)
	}
	return f
}
