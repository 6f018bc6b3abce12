package app

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/alecthomas/kong"

	"github.com/riposte-net/riposte/ripostetest"
)

type simFlags struct {
	Players  int           `default:"${players}" help:"How many clients play."`
	Duration time.Duration `default:"1m" help:"How much virtual time they play for."`
	Seed     uint64        `default:"1" help:"The same seed gives the same figures."`
	netFlag
	lagFlag
	jsonFlag
	kong.Plugins
}

func (simFlags) Help() string {
	return examples("sim --duration 5m --seed 7", "sim --net rtt=150ms,jitter=20ms,loss=5% --json")
}

func positive(flag string, d time.Duration) error {
	if d <= 0 {
		return mistake("%s must be a length of time such as 30s, not %v", flag, d)
	}
	return nil
}

func (inv *invocation[W, I]) sim(ctx context.Context, flags simFlags) error {
	err := cmp.Or(within("--players", flags.Players, 1, inv.seats()), positive("--duration", flags.Duration))
	if err != nil {
		return err
	}
	own := Figures{}
	config := ripostetest.SimConfig[W]{
		Players:           flags.Players,
		Duration:          flags.Duration,
		Seed:              flags.Seed,
		Net:               flags.Net,
		NoLagCompensation: flags.NoLagCompensation,
		Setup:             inv.Setup,
		Progress: func(done time.Duration) {
			inv.progress(fmt.Sprintf("Simulated %v of %v", done.Round(time.Second), flags.Duration))
		},
	}
	if inv.Tally != nil {
		config.OnTick = func(w *W) { inv.Tally(w, own) }
	}
	figures, err := ripostetest.Simulate(ctx, inv.Game, config)
	if err != nil {
		return err
	}
	return inv.print(flags.JSON, figures, own)
}
