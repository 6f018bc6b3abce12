package app

import (
	"context"
	"errors"
	"fmt"
)

type exportFlags struct {
	Dir string `arg:"" help:"The folder to write to."`
}

func (exportFlags) Help() string { return examples("export site") }

func (inv *invocation[W, I]) export(ctx context.Context, flags exportFlags) error {
	if inv.Client == "" {
		return errors.New("this game has no browser client: set Program.Client")
	}
	client, err := inv.build(ctx, inv.progress)
	if err != nil {
		return err
	}
	if err := client.Export(flags.Dir, inv.Title); err != nil {
		return fmt.Errorf("export: %w", err)
	}
	inv.say("Wrote the page to %s. A lobby serves it with: riposte lobby --page %s=%[1]s", flags.Dir, inv.Game.Name)
	return nil
}
