package worker

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"syscall/js"

	"github.com/riposte-net/riposte/internal/browser/script"
	"github.com/riposte-net/riposte/internal/hosting"
	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/party"
)

// boot follows Go's loader in the worker's script, and runs the program that it is posted.
const boot = `
addEventListener("message", ({data}) => {
	const go = new Go();
	go.exit = (code) => postMessage("exit status " + code);
	WebAssembly.instantiate(data, go.importObject).then((r) => go.run(r.instance)).catch((e) => postMessage("" + e));
}, {once: true});`

// A Remote is the page's end of its worker.
type Remote struct {
	worker      js.Value
	ready, dead chan struct{}
	err         error // why it is dead
}

// Start begins to load a worker from the addresses of wasm_exec.js and of its program. Once that runs it calls
// onHeartbeat, which must not block, ten times a second.
func Start(loader, program string, onHeartbeat func()) *Remote {
	r := &Remote{ready: make(chan struct{}), dead: make(chan struct{})}
	go func() {
		if err := script.Try(func() { r.launch(loader, program, onHeartbeat) }); err != nil {
			r.fail(err.Error())
		}
	}()
	return r
}

func (r *Remote) launch(loader, program string, onHeartbeat func()) {
	window := js.Global()
	source := window.Get("Blob").New([]any{fetch(loader), boot}, map[string]any{"type": "text/javascript"})
	wasm := fetch(program)
	r.worker = window.Get("Worker").New(window.Get("URL").Call("createObjectURL", source))
	listening := sync.OnceFunc(func() { close(r.ready) })
	script.On(r.worker, "message", func(event js.Value) {
		if data := event.Get("data"); !data.IsNull() {
			r.fail(data.String())
			return
		}
		listening()
		onHeartbeat()
	})
	script.On(r.worker, "error", func(js.Value) { r.fail("the browser would not run it, or it threw an exception") })
	r.worker.Call("postMessage", wasm, []any{wasm})
}

// fetch returns an ArrayBuffer, or throws.
func fetch(url string) js.Value {
	reply := script.Await(js.Global().Call("fetch", url))
	if !reply.Get("ok").Bool() {
		panic(fmt.Sprintf("%s could not be loaded: status %d", url, reply.Get("status").Int()))
	}
	return script.Await(reply.Call("arrayBuffer"))
}

func (r *Remote) fail(why string) {
	if r.err == nil {
		r.err = errors.New("this page cannot host, since its worker has failed: " + why)
		close(r.dead)
	}
}

// Loading reports whether the worker neither runs nor has failed yet.
func (r *Remote) Loading() bool {
	select {
	case <-r.ready:
		return false
	default:
		return r.err == nil
	}
}

// Serve is a [party.Config]'s: it has the worker run the authority, and carries its packets.
func (r *Remote) Serve(ctx context.Context, stage party.Stage) error {
	defer stage.Link.Close()
	select {
	case <-r.ready:
	case <-r.dead:
		return r.err
	case <-ctx.Done():
		return nil
	}
	channel, done := js.Global().Get("MessageChannel").New(), make(chan string, 1)
	p := openPort(channel.Get("port1"), func(news js.Value) {
		if failure := news.Get("done"); !failure.IsUndefined() {
			done <- failure.String()
			return
		}
		var status hosting.Status
		fill(reflect.ValueOf(&status).Elem(), news.Get("status"))
		private.Get(stage).Report(status)
	})
	defer p.hangUp()
	term, theirs := export(reflect.ValueOf(stage.Term)), channel.Get("port2")
	r.worker.Call("postMessage", map[string]any{"term": term, "port": theirs}, []any{theirs})
	return r.carry(ctx, stage, p, done)
}

// carry wakes only for messages, which a hidden tab still gets on time.
func (r *Remote) carry(ctx context.Context, stage party.Stage, p *port, done <-chan string) error {
	inward, outward := p.Send, stage.Link.Send
	exchange := func() error {
		return errors.Join(stage.Link.Receive(inward), p.Flush(), p.Receive(outward), stage.Link.Flush())
	}
	for ended := ctx.Done(); ; {
		select {
		case <-private.Get(stage).Arrived:
		case <-p.arrived.Ready():
		case <-ended:
			_ = exchange() // the own player's goodbye goes first
			p.post("stop", codeOf(context.Cause(ctx)))
			ended = nil
		case <-r.dead:
			return r.err
		case failure := <-done:
			if err := exchange(); failure == "" {
				return err
			}
			return errors.New(failure)
		}
		if err := exchange(); err != nil {
			p.post("stop", "")
			return err
		}
	}
}

func codeOf(cause error) string {
	if refusal, ok := errors.AsType[*wire.Refusal](cause); ok {
		return string(refusal.Code)
	}
	return ""
}
