// Command bench measures Riposte beside its peers. docs/reference/performance.md has the methods and the figures.
//
//	go -C bench run . NAME [--json]
//
// To add a benchmark, add a file that registers it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
)

// A benchmark is a struct whose fields are its flags, in kong's tags. The tag range has a number's limits.
type benchmark interface {
	measure(context.Context) (report, error)
}

// A report is printed as JSON, or as the tab-separated lines that it writes.
type report interface {
	table(io.Writer)
}

type entry struct {
	help string
	make func() benchmark
}

var benchmarks = map[string]entry{}

// register makes the benchmark B a command.
func register[B any, P interface {
	*B
	benchmark
}](name, help string) {
	benchmarks[name] = entry{help, func() benchmark { return P(new(B)) }}
}

func main() {
	becomeChild()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout io.Writer) error {
	var flags struct {
		JSON bool `help:"Print one JSON object in place of a table."`
	}
	options := []kong.Option{kong.Name("bench"), kong.Description("Measure Riposte beside its peers.")}
	commands := map[string]benchmark{}
	for _, name := range slices.Sorted(maps.Keys(benchmarks)) {
		commands[name] = benchmarks[name].make()
		options = append(options, kong.DynamicCommand(name, benchmarks[name].help, "", commands[name]))
	}
	parser, err := kong.New(&flags, options...)
	if err != nil {
		return err
	}
	parsed, err := parser.Parse(args)
	if err != nil {
		return err
	}
	for _, flag := range parsed.Flags() {
		if err := checkRange(flag); err != nil {
			return err
		}
	}
	result, err := commands[parsed.Selected().Name].measure(ctx)
	if err != nil {
		return err
	}
	if flags.JSON {
		return json.NewEncoder(stdout).Encode(result)
	}
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	result.table(table)
	return table.Flush()
}

func checkRange(flag *kong.Flag) error {
	number := func(text string) float64 {
		if d, err := time.ParseDuration(text); err == nil {
			return d.Seconds()
		}
		n, _ := strconv.ParseFloat(text, 64) // kong has read the flag, and the limits are ours
		return n
	}
	least, most, limited := strings.Cut(flag.Tag.Get("range"), ",")
	value := fmt.Sprint(flag.Target)
	if n := number(value); limited && !(number(least) <= n && n <= number(most)) {
		return fmt.Errorf("--%s is %s: give from %s to %s", flag.Name, value, least, most)
	}
	return nil
}
