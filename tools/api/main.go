// Command api holds the module in the working directory to its record, api.txt, which has a line for each thing that a
// user's program may depend on.
//
//	api           fails if the record differs, so that a change shows in review
//	api -record   writes the record afresh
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
	write := flag.Bool("record", false, "write the record afresh")
	flag.Parse()
	if err := run(*write); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(write bool) error {
	var present []string
	for _, source := range []func() ([]string, error){goNames, commandLines, routes, bridgeTypes} {
		lines, err := source()
		if err != nil {
			return err
		}
		present = append(present, lines...)
	}
	present = slices.Compact(slices.Sorted(slices.Values(present)))
	if write {
		return os.WriteFile(record, []byte(strings.Join(present, "\n")+"\n"), 0o644)
	}
	data, err := os.ReadFile(record)
	if err != nil {
		return err
	}
	return compare(strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' }), present)
}

func compare(recorded, present []string) error {
	return errors.Join(
		lacking(present, recorded, "These are gone or changed. A name that the docs or examples show needs an upgrade "+
			"step in CHANGELOG.md. Then run make record-api:"),
		lacking(recorded, present, "These are new. If users need them, run make record-api:"))
}

// lacking returns an error that lists the wanted lines that are not had.
func lacking(had, wanted []string, heading string) error {
	missing := slices.DeleteFunc(slices.Clone(wanted), func(line string) bool { return slices.Contains(had, line) })
	if len(missing) == 0 {
		return nil
	}
	return errors.New(strings.Join(append([]string{heading}, missing...), "\n\t"))
}
