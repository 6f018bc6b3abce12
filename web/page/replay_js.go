package page

import (
	"fmt"
	"syscall/js"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/netsim"
	"github.com/riposte-net/riposte/web/internal/viewer"
)

// recorded is the way to a replay, and its client too. Frames come from the file, at the moment that the bar names.
type recorded[W, I any] struct {
	replay *riposte.Replay[W] // nil until the file has come
	err    error
	head   *viewer.Playhead
	bar    *viewer.Bar
	drawn  time.Time
}

func newRecorded[W, I any](game *riposte.Game[W, I]) *recorded[W, I] {
	r := new(recorded[W, I])
	go func() { r.err = r.load(game) }()
	return r
}

func (r *recorded[W, I]) load(game *riposte.Game[W, I]) error {
	data, err := download(route("match.replay"))
	if err != nil {
		return fmt.Errorf("the replay could not be loaded: %w", err)
	}
	r.replay, err = riposte.NewReplay(game, data)
	if err != nil {
		return err
	}
	info := r.replay.Info()
	r.head = viewer.NewPlayhead(float64(info.First), float64(info.Last), float64(info.TickRate))
	r.bar = viewer.NewBar(r.head)
	return nil
}

func download(url string) (data []byte, err error) {
	var reply, array js.Value
	err = try(func() {
		reply = await(window.Call("fetch", url))
		array = uint8Array.New(await(reply.Call("arrayBuffer")))
	})
	if err != nil {
		return nil, err
	}
	if !reply.Get("ok").Bool() {
		return nil, fmt.Errorf("status %d", reply.Get("status").Int())
	}
	data = make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data, nil
}

func (r *recorded[W, I]) Connect(*riposte.Game[W, I], riposte.ClientConfig) (client[W, I], error) {
	if r.replay == nil {
		return nil, r.err
	}
	return r, nil
}

func (r *recorded[W, I]) Frame(I) (*riposte.View[W], error) {
	var elapsed time.Duration
	now := time.Now()
	if !r.drawn.IsZero() {
		elapsed = now.Sub(r.drawn)
	}
	r.drawn = now
	view, err := r.replay.Frame(r.head.Advance(elapsed), r.bar.Chosen())
	if err == nil {
		r.bar.Show(view.Players())
	}
	return view, err
}

// A file has no link to keep, to measure or to spoil.

func (*recorded[W, I]) Dial()                      {}
func (*recorded[W, I]) HangUp(bool)                {}
func (*recorded[W, I]) Lost() bool                 { return false }
func (*recorded[W, I]) Carrier() string            { return "replay" }
func (*recorded[W, I]) KeepAlive() error           { return nil }
func (*recorded[W, I]) SetDrawing(riposte.Drawing) {}
func (*recorded[W, I]) SetNet(netsim.Conditions)   {}
func (*recorded[W, I]) Resuming() bool             { return false }
func (*recorded[W, I]) Stats() riposte.ClientStats { return riposte.ClientStats{} }
