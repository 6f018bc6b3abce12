// Command api holds the module in the working directory to its record, api.txt, which has a line for each thing that a
// user's program may depend on.
//
//	api         fails if a line no longer holds, or if something new has no line
//	api -add    records what is new, and never drops a line
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
)

const record = "api.txt"

func main() {
	add := flag.Bool("add", false, "record what is new")
	flag.Parse()
	if err := run(*add); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(add bool) error {
	data, err := os.ReadFile(record)
	if err != nil {
		return err
	}
	recorded := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	var present []string
	for _, source := range []func() ([]string, error){goNames, commandLines, routes, bridgeTypes} {
		lines, err := source()
		if err != nil {
			return err
		}
		present = append(present, lines...)
	}
	if add {
		recorded = slices.Compact(slices.Sorted(slices.Values(slices.Concat(recorded, present))))
		if err := os.WriteFile(record, []byte(strings.Join(recorded, "\n")+"\n"), 0o644); err != nil {
			return err
		}
	}
	return compare(recorded, present)
}

func compare(recorded, present []string) error {
	return errors.Join(
		lacking(present, recorded, "These are gone or changed, which breaks users' programs:"),
		lacking(recorded, present, "These are new, and will be permanent. If that is meant, run make record-api:"))
}

// lacking returns an error that lists the wanted lines that are not had.
func lacking(had, wanted []string, heading string) error {
	missing := slices.DeleteFunc(slices.Clone(wanted), func(line string) bool { return slices.Contains(had, line) })
	if len(missing) == 0 {
		return nil
	}
	return errors.New(strings.Join(append([]string{heading}, missing...), "\n\t"))
}
