//go:build e2e && linux

package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/riposte-net/riposte/games/soldier/desktop/internal/stereo"
	"github.com/riposte-net/riposte/games/soldier/internal/sound"
)

// plugInSpeaker gives ALSA a card that writes to a pipe, and drains that at a real card's pace. It returns whether
// anything but silence has come out.
func (d *desk) plugInSpeaker() (sounded func() bool) {
	path := filepath.Join(d.home, "speaker")
	config := fmt.Appendf(nil, "pcm.default { type file; format raw; file %q; slave.pcm { type null } }\n", path)
	d.must(os.WriteFile(filepath.Join(d.home, "alsa.conf"), config, 0o600))
	d.must(syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDWR, 0) // which waits for no writer, and outlasts each
	d.must(err)
	d.t.Cleanup(func() { _ = pipe.Close() })

	var heard atomic.Bool
	go func() {
		const period = 20 * time.Millisecond
		samples := make([]byte, sound.Rate*period/time.Second*stereo.FrameBytes)
		for range time.Tick(period) {
			if _, err := io.ReadFull(pipe, samples); err != nil {
				return
			}
			if slices.Max(samples) > 0 {
				heard.Store(true)
			}
		}
	}()
	return heard.Load
}
