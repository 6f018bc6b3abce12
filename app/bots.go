package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/party"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

// joinLimit is how long bots waits for a server that has accepted a client to send it a world.
const joinLimit = time.Minute

// maxSilence is how long a client may have heard nothing at the end, and still count as playing.
const maxSilence = time.Second

// maxClients is the most that bots runs.
const maxClients = 4096

type botsFlags struct {
	Join     string        `placeholder:"HOST:PORT" help:"The server (127.0.0.1:7777), a link, or a match's code."`
	Players  int           `default:"${players}" help:"How many clients join."`
	Duration time.Duration `default:"1m" help:"How long they play, once all have joined."`
	Spectate bool          `help:"Watch, and take no seats."`
	Sighted  *int          `placeholder:"N" help:"For load tests: only so many decode and think, and the rest copy them."`
	guestFlags
	jsonFlag
}

func (botsFlags) Help() string {
	return examples("bots --join 127.0.0.1:7777 --players 8 --duration 1m", "bots --lobby 127.0.0.1:7780 --players 8",
		"bots --net wifi --json")
}

// A bot is one client, and how it fared.
type bot struct {
	name       string
	client     botClient // of no use if it could not join
	joined     bool
	err        error         // why it did not join, or was not playing at the end
	silence    time.Duration // of its host, at the end
	stats      riposte.ClientStats
	migrations []party.Migration
}

// A botClient is a play.Client or a party.Player.
type botClient interface {
	RunBot(ctx context.Context, playing func()) error
	Stats() riposte.ClientStats
	HostStatus() riposte.HostStatus
	Resuming() bool
	Close() error
}

func (b *bot) hosting() bool {
	player, ok := b.client.(interface{ Hosting() bool })
	return ok && player.Hosting()
}

// finish takes the figures of a client that has stopped, and finds whether it was playing to the last.
func (b *bot) finish() {
	b.stats = b.client.Stats()
	if !b.joined {
		return
	}
	b.silence = time.Since(b.client.HostStatus().Heard)
	switch {
	case b.err != nil:
	case b.silence > maxSilence:
		b.err = fmt.Errorf("the server had been silent for %v", b.silence.Round(time.Millisecond))
	case b.client.Resuming():
		b.err = errors.New("it was still trying to get its seat back")
	}
}

// lostServer returns an error if any client lost its server without a goodbye.
func lostServer(bots []bot) error {
	var lost []bot
	for _, b := range bots {
		goodbye, closed := errors.AsType[*transport.Closed](b.err)
		if b.joined && b.err != nil && (!closed || !goodbye.ByPeer) {
			lost = append(lost, b)
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return fmt.Errorf("%d of %d clients were not playing at the end: %s: %w",
		len(lost), len(bots), lost[0].name, lost[0].err)
}

func (inv *invocation[W, I]) bots(parent context.Context, flags botsFlags) error {
	err := cmp.Or(within("--players", flags.Players, 1, maxClients), positive("--duration", flags.Duration))
	if err != nil {
		return err
	}
	venue, err := inv.findVenue(parent, flags.Join, flags.guestFlags)
	if err != nil {
		return err
	}
	venue.config.Spectator = flags.Spectate
	troupe, err := inv.newTroupe(flags, venue)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(parent)
	defer stop()
	bots, arrivals := make([]bot, flags.Players), make(chan error, flags.Players)
	var running sync.WaitGroup
	var standbys sync.Map
	for i := range bots {
		b := &bots[i]
		b.name = fmt.Sprint("Client ", i+1)
		running.Go(func() {
			if troupe != nil {
				b.client, b.err = troupe.join(inv.Game, venue, i, b.name)
			} else {
				b.client, b.err = inv.joinBot(venue, b, &standbys)
			}
			inv.runBot(ctx, b, arrivals)
		})
	}
	joinErr := inv.awaitArrivals(ctx, arrivals, flags.Players)
	if joinErr == nil {
		inv.note("%d joined %s; playing for %v", flags.Players, venue.Address, flags.Duration)
		defer time.AfterFunc(flags.Duration, stop).Stop()
		defer inv.countTime("Played", flags.Duration)()
	} else {
		joinErr = joinError(venue, joinErr)
		stop()
	}
	running.Wait()
	for i := range bots { // hosts go last, so that none hands over to a bot that is leaving too
		if b := &bots[i]; b.hosting() {
			running.Go(func() { _ = b.client.Close() })
		}
	}
	running.Wait()
	if joinErr != nil && !flags.JSON {
		return joinErr
	}
	return errors.Join(joinErr, lostServer(bots), inv.print(flags.JSON, summarise(bots)))
}

// awaitArrivals waits until every client has joined or failed to, and returns the first failure.
func (c *console) awaitArrivals(ctx context.Context, arrivals <-chan error, players int) (first error) {
	limit := time.After(joinLimit)
	for n := range players {
		c.progress(fmt.Sprintf("Joining: %d of %d", n, players))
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

// runBot plays one client until ctx ends, and closes it unless it is still hosting. It sends arrivals nil once it is
// playing, or why it never will.
func (inv *invocation[W, I]) runBot(ctx context.Context, b *bot, arrivals chan<- error) {
	if b.err != nil {
		arrivals <- b.err
		return
	}
	b.err = b.client.RunBot(ctx, func() {
		b.joined = true
		arrivals <- nil
	})
	b.finish()
	if b.err != nil || !b.hosting() {
		_ = b.client.Close()
	}
	if b.err != nil && b.joined {
		inv.log.Warn("disconnected", "name", b.name, "reason", b.err)
	} else if b.err != nil {
		arrivals <- b.err
	}
}

// joinBot lets one bot stand by in each match, since they would all be killed together.
func (inv *invocation[W, I]) joinBot(venue Venue, b *bot, standbys *sync.Map) (botClient, error) {
	config, listed := venue.Party()
	if !listed {
		return inv.dialBot(venue, b.name)
	}
	config.Client = venue.config
	config.Client.Name = b.name
	config.Role = func(m lobby.Match) riposte.Role {
		if first, _ := standbys.LoadOrStore(m.ID, b); first == b {
			return riposte.Standby
		}
		return riposte.Guest
	}
	config.OnMigration = func(m party.Migration) {
		b.migrations = append(b.migrations, m)
		inv.log.Info("playing again", "name", b.name, "epoch", m.Match.Epoch, "hosting", m.Hosting,
			"player", m.After, "was", m.Before, "pause", m.Pause.Round(time.Millisecond))
	}
	player, err := party.Join(inv.Game, config)
	if err != nil {
		return nil, err
	}
	if venue.net != (netsim.Conditions{}) {
		player.SetNet(venue.net)
	}
	return player, nil
}

func (inv *invocation[W, I]) dialBot(venue Venue, name string) (botClient, error) {
	link, config, err := venue.Dial()
	if err != nil {
		return nil, err
	}
	config.Name = name
	return play.Join(inv.Game, link, config)
}

type botsFigures struct {
	Joined       int     `json:"joined"`
	Disconnects  int     `json:"disconnects"`    // those that were not playing at the end
	Snapshots    uint64  `json:"snapshots"`      // the fewest that any client received
	LongestGapMS float64 `json:"longest_gap_ms"` // between snapshots, the worst, across a change of host and at the end too
	Migrations   int     `json:"migrations"`     // the most that any client went through
	IDsChanged   int     `json:"ids_changed"`    // in them
}

func summarise(bots []bot) (f botsFigures) {
	var gap time.Duration
	for _, b := range bots {
		if !b.joined {
			continue
		}
		f.Joined++
		if f.Joined == 1 || b.stats.Snapshots < f.Snapshots {
			f.Snapshots = b.stats.Snapshots
		}
		if b.err != nil {
			f.Disconnects++
		}
		gap, f.Migrations = max(gap, b.stats.LongestGap, b.silence), max(f.Migrations, len(b.migrations))
		for _, m := range b.migrations {
			gap = max(gap, m.Pause)
			if m.After != m.Before {
				f.IDsChanged++
			}
		}
	}
	f.LongestGapMS = float64(gap.Microseconds()) / 1000
	return f
}
