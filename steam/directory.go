package steam

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/transport"
)

// A Config says how to reach Steam. Only App is required.
type Config struct {
	// App is the game's Steam app id. Open puts it in the environment, as SteamAppId and SteamGameId.
	App uint32
	// Library is the path of the Steamworks library. The default is the SDK's name for it, in the program's folder.
	Library string
	// HostKey is the authority's key, which players will pin. Host needs it.
	HostKey transport.PublicKey
	// Worldwide searches every region. The default is Steam's: the player's own and those near it.
	Worldwide bool
	// Log is told when a hosted lobby is lost, and of the one that replaces it.
	Log *slog.Logger
}

// A directory is Steam's lobbies for one app. It owns the program's connection to Steam and takes all its callbacks,
// so there can be only one at a time. Its requests run one after another.
type directory struct {
	config Config
	jobs   chan func()
	life   context.Context
	end    context.CancelCauseFunc
	ended  chan struct{}

	// These belong to the session's thread.
	steam  *session
	posted *posting // nil unless hosting

	mu     sync.Mutex
	hosted lobby.Match // as it should be shown
}

// upkeepInterval is the time between a host's updates, and between Steam's frames while no call is awaited.
const upkeepInterval = 200 * time.Millisecond

var errClosed = errors.New("the Steam directory is closed")

// Open loads the library and attaches to the running Steam client. It fails with [ErrNoLibrary] or [ErrNotRunning], or
// with [errors.ErrUnsupported] in a build that has no loader.
func Open(config Config) (lobby.Directory, error) {
	if config.App == 0 {
		return nil, errors.New("a Steam app id is required")
	}
	lib, err := load(config.Library)
	if err != nil {
		return nil, err
	}
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	d := &directory{config: config, jobs: make(chan func()), ended: make(chan struct{})}
	d.life, d.end = context.WithCancelCause(context.Background())
	opened := make(chan error)
	go d.run(lib, opened)
	if err := <-opened; err != nil {
		d.end(err)
		return nil, err
	}
	return d, nil
}

func (d *directory) run(lib *library, opened chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(d.ended)
	var err error
	d.steam, err = attach(lib, d.config.App)
	opened <- err
	if err != nil {
		return
	}
	defer d.steam.detach()
	defer d.withdraw()
	for upkeep := time.Tick(upkeepInterval); d.life.Err() == nil; {
		select {
		case job := <-d.jobs:
			job()
		case <-upkeep:
			d.steam.frame(0)
			d.keepPosted()
		case <-d.life.Done():
		}
	}
}

// onThread runs a job on the session's thread, with a context that Close also ends.
func onThread[T any](ctx context.Context, d *directory, job func(context.Context) (T, error)) (value T, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(d.life, func() { cancel(errClosed) })()
	done := make(chan struct{})
	select {
	case d.jobs <- func() { value, err = job(ctx); close(done) }:
		<-done
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	return value, err
}

// Close leaves, and shuts the Steam API down.
func (d *directory) Close() error {
	d.end(errClosed)
	<-d.ended
	return nil
}
