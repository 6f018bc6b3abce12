package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// servers are the packages whose routes are promised.
var servers = []string{"web", "internal/browser/assets", "internal/matchmaking/server", "internal/hosting/admin"}

var route = regexp.MustCompile(`\.Handle(?:Func)?\("([A-Z]+ /[^"]*)",`)

func routes() (lines []string, err error) {
	for _, server := range servers {
		files, _ := filepath.Glob(server + "/*.go")
		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			source, err := os.ReadFile(file)
			if err != nil {
				return nil, err
			}
			for _, found := range route.FindAllSubmatch(source, -1) {
				lines = append(lines, "route "+server+": "+string(found[1]))
			}
		}
	}
	return lines, nil
}
