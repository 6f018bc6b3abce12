// Package profile keeps who the player is between runs, in a folder of two files:
//
//	player.key  the private key: one line of URL-safe base64, like a server's --key file. It is never rewritten.
//	name.txt    the name last played under: one line of UTF-8.
//
// Players keep these files, so every later release must read them.
package profile

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/riposte-net/riposte/app"
	"github.com/riposte-net/riposte/transport"
)

const (
	keyFile  = "player.key"
	nameFile = "name.txt"
	maxLine  = 1024 // bytes that are read of the name
)

// A Profile is a player's identity.
type Profile struct {
	// Key is what servers know the player by.
	Key transport.Key
	// Name is empty until one is remembered.
	Name string

	dir string
}

// Open reads the profile in a folder, and makes one if there is none. The default is in the user's config folder.
func Open(dir string) (*Profile, error) {
	if dir == "" {
		config, err := os.UserConfigDir()
		if err != nil {
			return nil, err
		}
		dir = filepath.Join(config, "soldier-fight")
	}
	key, err := app.LoadKey(filepath.Join(dir, keyFile))
	if err != nil {
		return nil, err
	}
	return &Profile{Key: key, Name: readName(filepath.Join(dir, nameFile)), dir: dir}, nil
}

// Remember keeps a name for the next run. If the disk is full, the earlier one stands.
func (p *Profile) Remember(name string) error {
	if name == p.Name {
		return nil
	}
	p.Name = name
	path := filepath.Join(p.dir, nameFile)
	if err := os.WriteFile(path+".new", []byte(name+"\n"), 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// readName returns a file's first line, without what an editor may have put around it. It reports no error, since a
// name is easily typed again.
func readName(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxLine))
	line, _, _ := strings.Cut(string(text), "\n")
	return strings.ToValidUTF8(strings.TrimSpace(line), "")
}
