package main

import (
	"context"
	"fmt"

	"github.com/riposte-net/riposte/cmd/riposte/internal/scaffold"
)

type newCommand struct {
	Name    string `arg:"" help:"The folder to make. The game is named after it."`
	Module  string `placeholder:"PATH" help:"The game's module path (example.com/NAME)."`
	Library string `placeholder:"DIR" help:"Use this clone of Riposte, not the source that this program was built from."`
}

func (newCommand) Help() string {
	return "It has rules in Go, a page in TypeScript, a bot and a test.\n\nExamples:\n\n\triposte new coins\n" +
		"\triposte new coins --module example.org/ann/coins --library ~/src/riposte"
}

func (c newCommand) Run(ctx context.Context, out console) error {
	if err := scaffold.Write(ctx, scaffold.Config{Dir: c.Name, Module: c.Module, Library: c.Library}); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out.stdout, "Wrote a game to %s. To play it, go there and run: go run .\n", c.Name)
	return err
}
