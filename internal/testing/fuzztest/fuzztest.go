// Package fuzztest keeps a fuzz target fuzzing.
package fuzztest

import (
	"flag"
	"testing"
)

// LimitMinimizing has the fuzzer spend at most 10 runs on shrinking each input that finds new coverage, unless
// -fuzzminimizetime is given. Its default is a minute for each, and an input that cannot shrink takes runs in the square
// of its length, so a target that is not very cheap does little else.
func LimitMinimizing(f *testing.F) {
	const name = "test.fuzzminimizetime"
	given := false
	flag.Visit(func(set *flag.Flag) { given = given || set.Name == name })
	if given {
		return
	}
	if err := flag.Set(name, "10x"); err != nil {
		f.Fatal(err)
	}
}
