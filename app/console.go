package app

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/riposte-net/riposte/internal/hosting/admin"
	"github.com/riposte-net/riposte/internal/hosting/output"
)

// A console is a command's output, which any goroutine may write to. Only its figures wait for a reader.
type console struct {
	stdout       io.Writer     // for what a command prints as it ends, which is never dropped
	lines, notes *output.Queue // to standard output and error, and one queue if those are one
	log          *slog.Logger  // quotes and escapes its values, so players' names stay text
	terminal     bool          // standard error is one, so a line of progress can be rewritten
	onlyLog      bool          // it is read by a program, so notes are logged and progress is left out
	serving      bool          // the command must be able to stop while nobody reads its lines

	mu       sync.Mutex
	width    int // of the progress line on show
	reported time.Time
}

func newConsole(stdout, stderr io.Writer) *console {
	c := new(console)
	c.notes = output.NewQueue(stderr, func(lines int) { admin.LogDropped(c.log, "stderr", lines) })
	c.lines = c.notes
	if !sameWriter(stdout, stderr) {
		c.lines = output.NewQueue(stdout, func(lines int) { admin.LogDropped(c.log, "stdout", lines) })
	}
	c.stdout = afterQueue{c.lines, stdout}
	if file, ok := stderr.(*os.File); ok {
		info, err := file.Stat()
		c.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	c.logAs(admin.Flags{})
	return c
}

// sameWriter reports whether what is written to a and b ends up in one place, where its order shows.
func sameWriter(a, b io.Writer) bool {
	fileA, _ := a.(*os.File)
	fileB, _ := b.(*os.File)
	infoA, _ := fileA.Stat() // nil, if it is no file
	infoB, _ := fileB.Stat()
	return os.SameFile(infoA, infoB) || reflect.ValueOf(a).Comparable() && a == b
}

// afterQueue writes to a queue's writer directly, once the queue is empty.
type afterQueue struct {
	queue *output.Queue
	to    io.Writer
}

func (w afterQueue) Write(p []byte) (int, error) {
	w.queue.Wait()
	return w.to.Write(p)
}

// flush ends the command's output.
func (c *console) flush() {
	c.endProgress()
	if !c.serving {
		c.lines.Wait()
	} else if c.lines != c.notes {
		c.lines.Flush()
	}
	c.notes.Flush()
}

// logAs must be called before other goroutines use the console.
func (c *console) logAs(flags admin.Flags) {
	c.log, c.onlyLog = flags.Logger(logWriter{c}), flags.LogsJSON()
}

// say prints a line on standard output.
func (c *console) say(format string, args ...any) {
	_, _ = c.write(c.lines, fmt.Appendf(nil, format+"\n", args...))
}

// note prints a line on standard error.
func (c *console) note(format string, args ...any) {
	if c.onlyLog {
		c.log.Info(fmt.Sprintf(format, args...))
		return
	}
	_, _ = c.write(c.notes, fmt.Appendf(nil, format+"\n", args...))
}

// write takes the progress line down first.
func (c *console) write(w io.Writer, text []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.width > 0 {
		fmt.Fprintf(c.notes, "\r%*s\r", c.width, "")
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
		fmt.Fprintf(c.notes, "\r%-*s", c.width, text)
		c.width = max(c.width, len(text))
	case since > 3*time.Second:
		fmt.Fprintln(c.notes, text)
	default:
		return
	}
	c.reported = time.Now()
}

func (c *console) endProgress() { _, _ = c.write(io.Discard, nil) }

type logWriter struct{ *console }

func (w logWriter) Write(line []byte) (int, error) { return w.write(w.notes, line) }
