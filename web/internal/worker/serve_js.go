package worker

import (
	"context"
	"reflect"
	"syscall/js"
	"time"

	"github.com/riposte-net/riposte/internal/browser/script"
	"github.com/riposte-net/riposte/internal/hosting"
	"github.com/riposte-net/riposte/internal/matchmaking/wire"
	"github.com/riposte-net/riposte/internal/private"
	"github.com/riposte-net/riposte/party"
)

const heartbeatInterval = 100 * time.Millisecond

// Serve is the worker's program. It never returns.
func Serve(serve func(context.Context, party.Stage) error) {
	self := js.Global()
	script.On(self, "message", func(event js.Value) { go serveTerm(event.Get("data"), serve) })
	for ; ; time.Sleep(heartbeatInterval) {
		self.Call("postMessage", nil)
	}
}

// serveTerm serves one epoch.
func serveTerm(request js.Value, serve func(context.Context, party.Stage) error) {
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	p := openPort(request.Get("port"), func(order js.Value) {
		if code := order.Get("stop").String(); code != "" {
			stop(&wire.Refusal{Code: wire.Code(code), Text: code})
		}
		stop(nil)
	})
	defer p.off()
	stage := party.Stage{Link: p}
	private.Edit(&stage).Report = func(s hosting.Status) { p.post("status", export(reflect.ValueOf(s))) }
	fill(reflect.ValueOf(&stage.Term).Elem(), request.Get("term"))
	failure := ""
	if err := serve(ctx, stage); err != nil {
		failure = err.Error()
	}
	p.post("done", failure)
}
