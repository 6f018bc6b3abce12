package recording

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/riposte-net/riposte/internal/files"
)

// Series makes files named a.replay, a-2.replay, a-3.replay and so on, and passes over the names that are taken.
type Series struct {
	// Path is the first name. An empty file, a pipe or a device there is written to, since that loses nothing.
	Path string

	mu   sync.Mutex
	used int
}

// Check returns an error if the path is one at which no file could be made, however much room there was.
func (s *Series) Check() error {
	if info, err := os.Stat(s.Path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a folder: name a file, such as %s", s.Path, filepath.Join(s.Path, "match.replay"))
	} else if err == nil && !info.Mode().IsRegular() {
		return nil
	}
	folder := filepath.Dir(s.Path)
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s to write in", folder)
	}
	if errors.Is(files.Writable(s.Path), fs.ErrPermission) {
		return fmt.Errorf("writing in %s: %w", folder, fs.ErrPermission)
	}
	return nil
}

// Create makes the next file.
func (s *Series) Create() (*os.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		name := s.Path
		s.used++
		if s.used > 1 {
			extension := filepath.Ext(name)
			name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), s.used, extension)
		} else if info, err := os.Stat(name); err == nil && (info.Size() == 0 || !info.Mode().IsRegular()) {
			return os.OpenFile(name, os.O_WRONLY, 0)
		}
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
	}
}
