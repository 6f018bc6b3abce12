// Client offers data and functions of its own, with one of each kind of value.
package main

import (
	"context"
	"errors"
	"time"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/geom"
	"github.com/riposte-net/riposte/lobby"
	"github.com/riposte-net/riposte/party"
	"github.com/riposte-net/riposte/web/bridge"
	"github.com/riposte-net/riposte/web/bridge/testdata/rules"
	"github.com/riposte-net/riposte/web/page"
)

type Sample struct {
	On      bool
	Small   int8
	Half    float32
	Big     riposte.ID
	Wait    time.Duration
	URLPath string
	Data    []byte
	Curls   [2]float64
	Trail   []*geom.Vec2
	Skipped func() `bridge:"-"`
	hidden  int
}

type In struct {
	Input  rules.Input
	Sample *Sample
}

type Own struct {
	Frames int
	Sample *Sample
}

type Calls struct {
	Echo   func(sample Sample) Sample
	Divide func(a, b int) (int, error)
	Later  func(ctx context.Context, new string) (string, error)
}

func sow(a *riposte.Authority[rules.World, rules.Input]) error {
	return a.World().Field.Set([]byte("meadow"))
}

func main() {
	if page.InWorker {
		page.Serve(party.Referee[rules.World, rules.Input]{Game: rules.Game, Setup: sow}.Serve)
	}
	match := page.Open(rules.Game)
	match.Offer(lobby.Listing{Name: "Garden"})
	bridge.RunWith(match, func(in In, own *Own) *riposte.View[rules.World] {
		own.Frames, own.Sample = own.Frames+1, in.Sample
		view, _ := match.Frame(in.Input)
		return view
	}, Calls{
		Echo: func(s Sample) Sample { return s },
		Divide: func(a, b int) (int, error) {
			if b == 0 {
				return 0, errors.New("division by zero")
			}
			return a / b, nil
		},
		Later: func(_ context.Context, text string) (string, error) {
			time.Sleep(time.Millisecond)
			if text == "" {
				return "", errors.New("nothing to say")
			}
			return text + "!", nil
		},
	})
}
