// Package cache keeps the latest build of each thing between runs.
package cache

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/riposte-net/riposte/internal/files"
)

// Path names the file for the version of a thing that a key stands for, or returns "" if there is no cache. The default
// root is "riposte" in the user's cache folder.
func Path(root, sort, name, key, extension string) string {
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		root = filepath.Join(user, "riposte")
	}
	folder := fmt.Sprintf("%s-%.8x", sort, sha256.Sum256([]byte(name)))
	return filepath.Join(root, folder, fmt.Sprintf("%.16x%s", sha256.Sum256([]byte(key)), extension))
}

// Store replaces the other versions in path's folder with this one. Other processes see all of it or none.
func Store(path string, data []byte) error {
	if path == "" {
		return errors.New("there is no cache folder")
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	older, _ := os.ReadDir(dir)
	for _, entry := range older {
		if strings.HasSuffix(entry.Name(), filepath.Ext(path)) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return files.Write(path, data, 0o600)
}
