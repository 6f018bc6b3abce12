package admin

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"

	"github.com/riposte-net/riposte/internal/net/subnet"
)

const (
	off            = "off"
	defaultAddress = "127.0.0.1:0"
	// minToken is long enough that guesses need no limit of their own, if the token is random.
	minToken, maxToken = 16, 256
)

// Flags are the operator's, on every command that serves. The tags are kong's.
type Flags struct {
	Admin      string `placeholder:"HOST:PORT" help:"Where to serve metrics and health, or off (a free loopback port)."`
	AdminToken string `placeholder:"TOKEN" env:"RIPOSTE_ADMIN_TOKEN" help:"Its password, needed beyond loopback."`
	Log        string `enum:"text,json" default:"text" placeholder:"FORMAT" help:"Log as text or as json."`
	LogLevel   string `enum:"debug,info,warn,error" default:"info" placeholder:"LEVEL" help:"One of ${enum} (info)."`
}

// LogsJSON reports whether every line of standard error should be a record of the log.
func (f Flags) LogsJSON() bool { return f.Log == "json" }

// Logger returns a log that quotes and escapes its values, so that players' names stay text.
func (f Flags) Logger(w io.Writer) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(f.LogLevel)) // info, in flags that kong did not fill
	options := &slog.HandlerOptions{Level: level}
	if f.LogsJSON() {
		options.ReplaceAttr = inWords
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

// inWords has JSON show what text does. It would give a duration in nanoseconds, and a game's mode as its number.
func inWords(_ []string, a slog.Attr) slog.Attr {
	switch v := a.Value.Any().(type) {
	case json.Marshaler, encoding.TextMarshaler:
	case fmt.Stringer:
		a.Value = slog.StringValue(fmt.Sprint(v)) // which survives a nil pointer
	}
	return a
}

// Check returns the mistake in the flags, if there is one. It never repeats the token.
func (f Flags) Check() error {
	if f.Admin == off {
		return nil
	}
	host, _, err := net.SplitHostPort(cmp.Or(f.Admin, defaultAddress))
	switch n := len(f.AdminToken); {
	case err != nil:
		return fmt.Errorf("--admin %.80q: want HOST:PORT or off", f.Admin)
	case n == 0 && !subnet.IsLoopback(host):
		return fmt.Errorf("--admin %.80s would let other machines run this server: add --admin-token or set "+
			"RIPOSTE_ADMIN_TOKEN, or use 127.0.0.1", f.Admin)
	case n > 0 && (n < minToken || n > maxToken):
		return fmt.Errorf("--admin-token must have from %d to %d characters, not %d", minToken, maxToken, n)
	case strings.ContainsFunc(f.AdminToken, func(r rune) bool { return r <= ' ' || r > '~' }):
		return errors.New("--admin-token must be printable ASCII, with no space or line break")
	}
	return nil
}
