package page

import (
	"context"

	"github.com/riposte-net/riposte/party"
	"github.com/riposte-net/riposte/web/internal/worker"
)

// Serve runs the authority whenever the page hosts. It is for the worker's build, and never returns. A game whose
// matches need a level or bots begins with it:
//
//	if page.InWorker {
//		page.Serve(party.Referee[rules.World, rules.Input]{Game: game, Setup: setup}.Serve)
//		return
//	}
//
// For any other game, [Open] makes the call.
func Serve(serve func(context.Context, party.Stage) error) { worker.Serve(serve) }
