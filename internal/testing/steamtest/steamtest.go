// Package steamtest builds a stand-in for the Steamworks library with gcc, for tests on Linux.
package steamtest

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// App is the one app that the stand-in's users own.
const App = 480

//go:embed testdata/standin.c
var source []byte

// A Steam is one set of lobbies.
type Steam struct {
	// Folder has a folder for each lobby, named by its id, with a file for each value.
	Folder string

	t       testing.TB
	library []byte
}

// New compiles the stand-in with the given macros, such as WINDOWS_PACKING or OLD_SDK.
func New(t testing.TB, macros ...string) *Steam {
	t.Helper()
	s := &Steam{Folder: t.TempDir(), t: t}
	built := filepath.Join(t.TempDir(), "built.so")
	cmd := exec.Command("gcc", "-shared", "-fPIC", "-Wall", "-Werror", "-o", built,
		fmt.Sprintf("-DFOLDER=%q", s.Folder), "-x", "c", "-")
	for _, macro := range macros {
		cmd.Args = append(cmd.Args, "-D"+macro)
	}
	cmd.Stdin = bytes.NewReader(source)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("gcc: %v: %s", err, out)
	}
	s.library, err = os.ReadFile(built)
	s.check(err)
	return s
}

// Library returns the path of a new copy of the library. Each copy is another user, even within a process.
func (s *Steam) Library() string {
	path := filepath.Join(s.t.TempDir(), "libsteam_api.so")
	s.check(os.WriteFile(path, s.library, 0o600))
	return path
}

// Fail turns on one of the faults in standin.c, and returns what turns it off.
func (s *Steam) Fail(fault string) (mend func()) {
	path := filepath.Join(s.Folder, "fault."+fault)
	s.check(os.WriteFile(path, nil, 0o600))
	return func() { s.check(os.Remove(path)) }
}

// Get returns one of a lobby's values. Those that Steam keeps for itself start with "lobby.".
func (s *Steam) Get(lobby, key string) string {
	value, _ := os.ReadFile(filepath.Join(s.Folder, lobby, key))
	return string(value)
}

// Set changes one of a lobby's values behind its owner's back.
func (s *Steam) Set(lobby, key, value string) {
	s.check(os.WriteFile(filepath.Join(s.Folder, lobby, key), []byte(value), 0o600))
}

// Members counts the users in a lobby.
func (s *Steam) Members(lobby string) int {
	members, err := filepath.Glob(filepath.Join(s.Folder, lobby, "member.*"))
	s.check(err)
	return len(members)
}

func (s *Steam) check(err error) {
	if err != nil {
		s.t.Fatal(err)
	}
}
