// Package display is imported to end a program that has no screen with one clear line.
//
// Ebitengine connects to X while it is initialised, and panics if it cannot. Go initialises this package first because
// it imports so little, which a test checks.
package display

import (
	"bytes"
	"os"
	"runtime"
)

func init() {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return
	}
	switch name := os.Getenv("DISPLAY"); {
	case name == "":
		exit("DISPLAY is not set")
	case gone(name):
		exit("no X server is at DISPLAY=" + name)
	}
}

func exit(cause string) {
	_, _ = os.Stderr.WriteString("desktop: there is no screen to open a window on (" + cause + "): " +
		"to host without one, use `go run ./games/soldier serve`\n")
	os.Exit(1)
}

// gone reports whether a display is a local one whose socket is surely not there, as after a log-out.
func gone(name string) bool {
	number, local := bytes.CutPrefix([]byte(name), []byte(":"))
	number, _, _ = bytes.Cut(number, []byte("."))
	socket := "/tmp/.X11-unix/X" + string(number)
	if _, err := os.Stat(socket); !local || err == nil {
		return false
	}
	sockets, err := os.ReadFile("/proc/net/unix") // a sandbox may have only the abstract one
	return err == nil && !bytes.Contains(sockets, []byte(socket+"\n"))
}
