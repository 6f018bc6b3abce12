package party

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/hosting/output"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/play"
	"github.com/riposte-net/riposte/transport"
)

// A Referee runs a game's authority on a stage. Only Game is required.
type Referee[W, I any] struct {
	// Game is the rules, with their Bot if a match may have bots.
	Game *riposte.Game[W, I]
	// Setup prepares a new match: its level, settings and bots. One that is taken over has them already.
	Setup func(*riposte.Authority[W, I]) error
	// Watch is shown every authority before its first tick here, to add OnTick functions.
	Watch func(*riposte.Authority[W, I])
	// Describe keeps the listing's mode and map up to date.
	Describe func(*W, *lobby.Listing)
	// Report is the authority's. The default writes to the standard logger, and keeps no tick waiting.
	Report func(error)
}

// Serve begins the stage's match or restores it, and hosts until ctx ends. If the cause is [lobby.ErrReplaced] it then
// resigns. Otherwise it hands the match over if it can, and ends it if not. A panic is a [*play.PanicError].
func (r Referee[W, I]) Serve(ctx context.Context, stage Stage) error {
	if r.Report == nil {
		mistakes := output.NewMistakeLog()
		defer mistakes.Flush()
		r.Report = mistakes.Report
	}
	var a *riposte.Authority[W, I]
	err := play.Guard(func() (err error) {
		a, err = r.open(stage.Term)
		if err == nil && r.Watch != nil {
			r.Watch(a)
		}
		return err
	})
	if err != nil {
		return errors.Join(err, stage.Link.Close())
	}
	config := r.Attend(a, stage)
	config.Links = append(config.Links, stage.Link)
	return play.NewHost(a, config).Run(ctx)
}

func (r Referee[W, I]) open(t Term) (*riposte.Authority[W, I], error) {
	config := t.Config()
	config.Report = r.Report
	if t.Checkpoint != nil {
		return riposte.Restore(r.Game, t.Checkpoint, config)
	}
	a, err := riposte.NewAuthority(r.Game, config)
	if err == nil && r.Setup != nil {
		err = r.Setup(a)
	}
	return a, err
}

// Attend is for a program that runs the authority itself. It returns a host's config, with no links yet, that reports
// the authority's status and ends as Serve does. Of the stage it needs only Listing, Report and Revise.
func (r Referee[W, I]) Attend(a *riposte.Authority[W, I], stage Stage) play.HostConfig {
	c := &clerk[W, I]{
		authority: a, describe: r.Describe, listing: stage.Listing, revise: stage.Revise, report: stage.Report,
	}
	return play.HostConfig{OnUpdate: c.update, Farewell: c.farewell}
}

// censusInterval is how soon a listing follows the world. It follows the seats at once.
const censusInterval = time.Second

// A clerk keeps a lobby told of an authority. It belongs to the match's goroutine.
type clerk[W, I any] struct {
	authority *riposte.Authority[W, I]
	describe  func(*W, *lobby.Listing)
	listing   lobby.Listing
	revise    func(*lobby.Listing)
	report    func(Status)

	now, told Status
	counted   time.Time
	full      bool
	leaving   bool
}

func (c *clerk[W, I]) update() {
	s, before := &c.now, c.listing
	if c.revise != nil {
		c.revise(&c.listing)
	}
	full, stale := c.authority.Vacancies() == 0, time.Since(c.counted) >= censusInterval
	if stale || c.listing != before || full != c.full || len(c.authority.Notices()) > 0 {
		c.full = full
		c.count()
	}
	s.Successors = s.Successors[:0]
	for successor := range c.authority.Successors() {
		s.Successors = append(s.Successors, lobby.Peer(successor))
	}
	// A match that is yielded to nobody would stay listed.
	s.Yield = s.Yield || c.leaving && len(s.Successors) > 0
	if s.Listing != c.told.Listing || s.Yield != c.told.Yield ||
		!slices.Equal(s.Seated, c.told.Seated) || !slices.Equal(s.Successors, c.told.Successors) {
		c.told = Status{s.Listing, slices.Clone(s.Seated), slices.Clone(s.Successors), s.Yield}
		c.report(c.told)
	}
}

func (c *clerk[W, I]) count() {
	s, bots := &c.now, 0
	c.counted, s.Listing, s.Seated = time.Now(), c.listing, s.Seated[:0]
	for p := range c.authority.Players() {
		if v, ok := c.authority.Visitor(p.ID); ok {
			s.Seated = append(s.Seated, v.Key)
		} else {
			bots++
		}
	}
	// A lobby knows nothing of one who came past it and is still loading, and would go on promising their seat.
	for c.full && len(s.Seated) < c.listing.Seats {
		s.Seated = append(s.Seated, transport.PublicKey{})
	}
	if c.describe != nil {
		// A map's name that the lobby would refuse must not keep the seats from it.
		c.describe(c.authority.World(), &s.Listing)
		if s.Listing.Check() != nil {
			s.Listing = c.listing
		}
	}
	s.Listing.Bots = bots
}

func (c *clerk[W, I]) farewell(cause error) bool {
	switch {
	case errors.Is(cause, lobby.ErrReplaced):
		c.authority.Resign()
	case c.listing.Migrate && !errors.Is(cause, lobby.ErrEnded):
		c.leaving = true
		c.authority.HandOver()
	default:
		return false
	}
	return true
}
