package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var programs = []string{"./cmd/riposte", "./games/soldier", "./games/swords"}

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z]+)  `)
	flagLine    = regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?(--[a-z][\w-]*=?)`)
)

// commandLines lists the programs' commands and flags, as their --help gives them.
func commandLines() (lines []string, err error) {
	dir, err := os.MkdirTemp("", "api")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if _, err := output("go", append([]string{"build", "-buildvcs=false", "-ldflags=-s", "-o", dir}, programs...)...); err != nil {
		return nil, err
	}
	for _, program := range programs {
		name := path.Base(program)
		help, err := output(filepath.Join(dir, name), "--help")
		if err != nil {
			return nil, err
		}
		_, commands, _ := strings.Cut(help, "\nCommands:")
		for _, command := range commandLine.FindAllStringSubmatch(commands, -1) {
			help, err = output(filepath.Join(dir, name), command[1], "--help")
			if err != nil {
				return nil, err
			}
			for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
				lines = append(lines, "flag "+name+" "+command[1]+" "+flag[1])
			}
		}
	}
	return lines, nil
}

func output(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w", cmd, err)
	}
	return string(out), err
}
