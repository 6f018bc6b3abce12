package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)(\.md|\.txt)?$`)

// licences returns the terms of all that the programs and their pages are built from, which most of them require.
func licences(env []string) ([]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}"
	list := []string{"list", "-deps", "-f", format}
	native, nativeErr := goCommand(env, slices.Concat(list, games, []string{tool})...)
	wasm, wasmErr := goCommand([]string{"GOOS=js", "GOARCH=wasm"}, append(list, games[0]+"/client", games[1]+"/client")...)
	root, rootErr := goCommand(nil, "env", "GOROOT")
	if err := errors.Join(nativeErr, wasmErr, rootErr); err != nil {
		return nil, err
	}
	folders := map[string]string{"Go": root, "three.js": "games/swords/page/node_modules/three"}
	for line := range strings.Lines(native + "\n" + wasm) {
		if name, dir, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			folders[name] = dir
		}
	}
	var all []byte
	for _, name := range slices.Sorted(maps.Keys(folders)) {
		entries, _ := os.ReadDir(folders[name])
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return !licenceFile.MatchString(e.Name()) })
		if len(entries) == 0 {
			return nil, fmt.Errorf("%s has no licence in %s", name, folders[name])
		}
		for _, entry := range entries {
			text, err := os.ReadFile(filepath.Join(folders[name], entry.Name()))
			if err != nil {
				return nil, err
			}
			all = fmt.Appendf(all, "==== %s ====\n\n%s\n", name, text)
		}
	}
	return all, nil
}
