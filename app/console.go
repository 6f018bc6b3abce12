package app

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/riposte-net/riposte/internal/hosting/admin"
)

// A console is a command's output, which any goroutine may write to.
type console struct {
	stdout, stderr io.Writer
	log            *slog.Logger // quotes and escapes its values, so players' names stay text
	terminal       bool         // stderr is one, so a line of progress can be rewritten
	onlyLog        bool         // stderr is read by a program, so notes are logged and progress is left out

	mu       sync.Mutex
	width    int // of the progress line on show
	reported time.Time
}

func newConsole(stdout, stderr io.Writer) *console {
	c := &console{stdout: stdout, stderr: stderr}
	if file, ok := stderr.(*os.File); ok {
		info, err := file.Stat()
		c.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	c.logAs(admin.Flags{})
	return c
}

// logAs must be called before other goroutines use the console.
func (c *console) logAs(flags admin.Flags) {
	c.log, c.onlyLog = flags.Logger(logWriter{c}), flags.LogsJSON()
}

// say prints a line on standard output.
func (c *console) say(format string, args ...any) {
	_, _ = c.write(c.stdout, fmt.Appendf(nil, format+"\n", args...))
}

// note prints a line on standard error.
func (c *console) note(format string, args ...any) {
	if c.onlyLog {
		c.log.Info(fmt.Sprintf(format, args...))
		return
	}
	_, _ = c.write(c.stderr, fmt.Appendf(nil, format+"\n", args...))
}

// write takes the progress line down first.
func (c *console) write(w io.Writer, text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.width > 0 {
		fmt.Fprintf(c.stderr, "\r%*s\r", c.width, "")
		c.width = 0
	}
	return w.Write(text)
}

// progress shows how far a long job is: in place on a terminal, and elsewhere as a line every few seconds.
func (c *console) progress(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch since := time.Since(c.reported); {
	case c.reported.IsZero() || c.onlyLog:
	case c.terminal && since > 100*time.Millisecond:
		fmt.Fprintf(c.stderr, "\r%-*s", c.width, text)
		c.width = max(c.width, len(text))
	case since > 3*time.Second:
		fmt.Fprintln(c.stderr, text)
	default:
		return
	}
	c.reported = time.Now()
}

func (c *console) endProgress() { _, _ = c.write(io.Discard, nil) }

type logWriter struct{ *console }

func (w logWriter) Write(line []byte) (int, error) { return w.write(w.stderr, line) }
