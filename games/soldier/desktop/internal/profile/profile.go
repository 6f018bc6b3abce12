// Package profile keeps who the player is between runs, in a folder of two files:
//
//	player.key  the private key: one line of URL-safe base64, like a server's --key file. It is never rewritten.
//	name.txt    the name last played under: one line of UTF-8.
//
// Players keep these files, so every later release must read them.
package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/riposte-net/riposte/transport"
)

const (
	keyFile  = "player.key"
	nameFile = "name.txt"
	maxLine  = 1024 // bytes that are read of either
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
	p := &Profile{dir: dir}
	if name, err := p.read(nameFile); err == nil { // a name is easily typed again
		p.Name = strings.ToValidUTF8(string(name), "")
	}
	text, err := p.read(keyFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = p.makeKey()
	case err == nil && (len(text) == 0 || p.Key.UnmarshalText(text) != nil):
		err = fmt.Errorf("%s holds no key: restore it, or delete it to be a new player", filepath.Join(dir, keyFile))
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Remember keeps a name for the next run.
func (p *Profile) Remember(name string) error {
	if name == p.Name {
		return nil
	}
	p.Name = name
	return p.write(nameFile, []byte(name))
}

func (p *Profile) makeKey() (err error) {
	p.Key, err = transport.NewKey(nil)
	if err != nil {
		return err
	}
	text, err := p.Key.MarshalText()
	if err != nil {
		return err
	}
	return p.write(keyFile, text)
}

// read returns a file's first line, without what an editor may have put around it.
func (p *Profile) read(name string) ([]byte, error) {
	file, err := os.Open(filepath.Join(p.dir, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxLine))
	line, _, _ := bytes.Cut(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\n"))
	return bytes.TrimSpace(line), err
}

// write makes a file that only the user can read, whole or not at all.
func (p *Profile) write(name string, line []byte) error {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(p.dir, name+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(append(line, '\n'))
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err != nil {
		return err
	}
	return os.Rename(draft.Name(), filepath.Join(p.dir, name))
}
