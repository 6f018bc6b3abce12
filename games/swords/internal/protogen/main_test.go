package main

import (
	"os"
	"strings"
	"testing"
)

func TestGeneratedCodeIsCurrent(t *testing.T) {
	t.Chdir("../..")
	want, err := generate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(target)
	if err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("%s is not what %s gives (%v): run go generate ./games/swords", target, source, err)
	}
}
