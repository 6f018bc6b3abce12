//go:build unix

package output

import (
	"os"
	"os/signal"
	"syscall"
)

// SurviveClosedPipes makes a write to a standard output or error that nobody reads fail, and not kill the process.
func SurviveClosedPipes() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // child processes would inherit Ignore
}
