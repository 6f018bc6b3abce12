package app

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/riposte-net/riposte"
	"github.com/riposte-net/riposte/transport"
)

const (
	banFormat   = 1
	maxBans     = 10_000
	maxBanBytes = 8 << 20
)

// A ban keeps out whoever has its key or comes from its address. Either may be left out.
type ban struct {
	Key     transport.PublicKey `toml:"key,omitempty"`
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
		b.Address.Prefix, _ = ip.Prefix(min(ip.BitLen(), 64))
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

type banFile struct {
	Version int   `toml:"version"`
	Bans    []ban `toml:"ban,omitempty"`
}

// A banList is the bans in force. A match reads them without waiting for a change, which may write a file.
type banList struct {
	path string // empty if the bans end with the server
	bans atomic.Pointer[[]ban]

	mu   sync.Mutex
	seen fs.FileInfo // the file as it was last read, or nil if there was none
}

// openBans reads the list in a file, which need not exist yet.
func openBans(path string) (*banList, error) {
	l := &banList{path: path}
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

// stale reports whether the file has changed since it was read.
func (l *banList) stale() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, _ := os.Stat(l.path)
	if now == nil || l.seen == nil {
		return now != nil || l.seen != nil
	}
	return !now.ModTime().Equal(l.seen.ModTime()) || now.Size() != l.seen.Size()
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
	l.seen, _ = os.Stat(l.path)
	var file banFile
	err := readTOML(l.path, maxBanBytes, &file)
	switch {
	case file.Version > banFormat: // which explains an unknown key too
		return fmt.Errorf("%s has version %d, and this program reads %d: update it", l.path, file.Version, banFormat)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case len(file.Bans) > 0 && file.Version != banFormat:
		return fmt.Errorf("%s must begin with version = %d", l.path, banFormat)
	case len(file.Bans) > maxBans:
		return fmt.Errorf("%s has %d bans, and the limit is %d", l.path, len(file.Bans), maxBans)
	}
	for i, b := range file.Bans {
		if b.Key == (transport.PublicKey{}) && !b.Address.IsValid() {
			return fmt.Errorf("%s: ban %d has neither a key nor an address", l.path, i+1)
		}
	}
	l.bans.Store(&file.Bans)
	return nil
}

// change edits the list as the file now has it, so that the host's own edits are kept and a file that cannot be read is
// never replaced. After an error nothing has changed.
func (l *banList) change(edit func([]ban) []ban) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.readLocked(); err != nil {
		return err
	}
	bans := edit(slices.Clone(l.all()))
	if len(bans) > maxBans {
		return fmt.Errorf("there are %d bans, which is the limit: lift one, or ban a range of addresses", maxBans)
	}
	if l.path != "" {
		if err := writeBans(l.path, bans); err != nil {
			return fmt.Errorf("save the bans: %w", err)
		}
		l.seen, _ = os.Stat(l.path)
	}
	l.bans.Store(&bans)
	return nil
}

// writeBans replaces the file in one step, so that a crash leaves the old list or the new.
func writeBans(path string, bans []ban) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	err = toml.NewEncoder(draft).Encode(banFile{Version: banFormat, Bans: bans})
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
