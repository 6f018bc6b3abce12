package main

import (
	"os"
	"regexp"
	"strings"
)

var (
	comment     = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	declaration = regexp.MustCompile(`^export \w+ (\w+)`)
)

// bridgeTypes lists what every game's riposte.d.ts declares, each line under its declaration's name.
func bridgeTypes() (lines []string, err error) {
	source, err := os.ReadFile("internal/browser/bundle/runtime/api.ts")
	owner := ""
	for line := range strings.Lines(comment.ReplaceAllString(string(source), "")) {
		if found := declaration.FindStringSubmatch(line); found != nil {
			owner = found[1]
		}
		line = strings.TrimSpace(line)
		if line != "" && line != "}" {
			lines = append(lines, "ts "+owner+": "+line)
		}
	}
	return lines, err
}
