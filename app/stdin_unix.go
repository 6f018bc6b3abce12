//go:build unix

package app

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// standardInput can be read in the background, where a read of the terminal would otherwise stop the whole server.
func standardInput() io.Reader { return backgroundStdin{} }

type backgroundStdin struct{}

func (backgroundStdin) Read(p []byte) (int, error) {
	signal.Ignore(syscall.SIGTTIN) // the read then fails with EIO until the job is in the foreground
	for ; ; time.Sleep(time.Second) {
		if n, err := os.Stdin.Read(p); !errors.Is(err, syscall.EIO) {
			return n, err
		}
	}
}
