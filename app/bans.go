package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/internal/files"
	"github.com/riposte-net/riposte/internal/net/subnet"
	"github.com/riposte-net/riposte/transport"
)

const (
	maxBans = 10_000
	// banLockTimeout is how long a change waits for another server that is changing the same file.
	banLockTimeout, banLockPoll = 10 * time.Second, 5 * time.Millisecond
)

// A ban keeps out whoever has its key or comes from its address. Either may be left out.
type ban struct {
	Key     transport.PublicKey `toml:"key,omitzero"`
	Address network             `toml:"address,omitempty"`
	Name    string              `toml:"name,omitempty"`
	Reason  string              `toml:"reason,omitempty"`
	Since   time.Time           `toml:"since,omitempty"`
}

// banOf bans an address with the key, since anyone can make a new key. An IPv6 subscriber has a whole /64. Loopback is
// spared: it is the host, or a proxy with everybody behind it.
func banOf(v riposte.Visitor, reason string) ban {
	b := ban{Key: v.Key, Name: v.Name, Reason: reason, Since: time.Now().UTC().Truncate(time.Second)}
	if ip := v.Addr.Remote.Addr(); ip.IsValid() && !ip.IsLoopback() {
		b.Address.Prefix = subnet.Of(ip)
	}
	return b
}

func (b ban) covers(v riposte.Visitor) bool {
	return b.Key == v.Key && b.Key != transport.PublicKey{} || b.Address.Contains(v.Addr.Remote.Addr().WithZone(""))
}

// A network is a prefix that may be written as a bare address.
type network struct{ netip.Prefix }

func (n *network) UnmarshalText(text []byte) (err error) {
	if ip, err := netip.ParseAddr(string(text)); err == nil {
		n.Prefix, _ = ip.Unmap().Prefix(ip.Unmap().BitLen())
		return nil
	}
	n.Prefix, err = netip.ParsePrefix(string(text))
	if err != nil {
		return fmt.Errorf("%.60q is no address, such as 192.0.2.7 or 192.0.2.0/24", text)
	}
	return nil
}

// A banList is the bans in force. A match reads them without waiting for a change, which may write a file.
type banList struct {
	path string // empty if the bans end with the server
	bans atomic.Pointer[[]ban]

	mu   sync.Mutex
	file *banFile // as it was last read or written
}

// openBans reads the list in a file, which need not exist yet.
func openBans(path string) (*banList, error) {
	l := &banList{path: path, file: new(banFile)}
	l.bans.Store(new([]ban))
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return l, l.read()
}

func (l *banList) all() []ban { return *l.bans.Load() }

// admit is the authority's check on a visitor.
func (l *banList) admit(v riposte.Visitor) error {
	for _, b := range l.all() {
		if b.covers(v) {
			return errors.New(strings.TrimSuffix("banned from this server: "+b.Reason, ": "))
		}
	}
	return nil
}

// read takes the bans from the file. After an error, those in force stand.
func (l *banList) read() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.readLocked()
}

func (l *banList) readLocked() error {
	if l.path == "" {
		return nil
	}
	text, err := files.ReadText(l.path, maxBanBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !bytes.Equal(text, l.file.text) { // a file's time and size can miss an edit
		l.take(parseBans(l.path, text))
	}
	return l.file.err
}

func (l *banList) take(file *banFile) {
	l.file = file
	if file.err == nil {
		l.bans.Store(&file.bans)
	}
}

// add puts a ban in force, and in the file.
func (l *banList) add(ctx context.Context, b ban) error {
	return l.change(ctx, func(f *banFile) ([]byte, error) {
		if len(f.bans) == maxBans {
			return nil, fmt.Errorf("there are %d bans, which is the limit: lift one, or ban a range of addresses", maxBans)
		}
		return f.edited(func(ban) bool { return false }, b)
	})
}

// lift removes every ban of the same key and address.
func (l *banList) lift(ctx context.Context, lifted ban) error {
	return l.change(ctx, func(f *banFile) ([]byte, error) {
		return f.edited(func(b ban) bool { return b.Key == lifted.Key && b.Address == lifted.Address })
	})
}

// change edits the file as it now is, under a lock, so that the host's edits and other servers' bans are kept, and a
// file that cannot be read is never replaced. After an error the edit has not been made.
func (l *banList) change(ctx context.Context, edit func(*banFile) ([]byte, error)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.path != "" {
		lock, err := lockBans(ctx, l.path)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	if err := l.readLocked(); err != nil {
		return err
	}
	text, err := edit(l.file)
	if err != nil {
		return err
	}
	file := parseBans(l.path, text)
	err = file.err
	if err == nil && l.path != "" {
		err = files.Write(l.path, text, 0o600)
	}
	if err != nil {
		return fmt.Errorf("save the bans: %w", err)
	}
	l.take(file)
	return nil
}

// lockBans locks a file beside the list, since the list itself is replaced at each change.
func lockBans(ctx context.Context, path string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(ctx, banLockTimeout)
	defer cancel()
	lock := flock.New(files.Target(path)+".lock", flock.SetPermissions(0o666))
	if _, err := lock.TryLockContext(ctx, banLockPoll); err != nil {
		return nil, fmt.Errorf("save the bans: lock %s: %w", lock.Path(), err)
	}
	return lock, nil
}
