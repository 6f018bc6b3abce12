package app

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

// A termHook holds what the first SIGTERM does, if that is not to stop the program.
type termHook = atomic.Pointer[func()]

// handleSignals returns a context that an interrupt or SIGTERM ends. After that, either kills.
func handleSignals(hook *termHook) context.Context {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		first := <-signals
		if drain := hook.Load(); first == syscall.SIGTERM && drain != nil {
			(*drain)()
			<-signals
		}
		signal.Stop(signals)
		stop()
	}()
	return ctx
}
