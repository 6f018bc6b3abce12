package bundle

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
)

// fingerprint hashes all that a page is made from: its folder, which pins its npm packages, the bridge, and the version
// of every module in this program, esbuild and this package among them.
func fingerprint(folder, script string) (string, error) {
	hash := sha256.New()
	info, _ := debug.ReadBuildInfo()
	fmt.Fprintln(hash, info, script)
	for _, files := range []fs.FS{runtime, os.DirFS(folder)} {
		err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err == nil && entry.IsDir() && name != "." && unhashed(entry.Name()):
				return fs.SkipDir
			case err != nil || !entry.Type().IsRegular() || name == typesName:
				return err
			}
			data, err := fs.ReadFile(files, name)
			fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(data))
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return string(hash.Sum(nil)), nil
}

func unhashed(dir string) bool { return dir == "node_modules" || strings.HasPrefix(dir, ".") }

// covered reports whether a change to any of the inputs would change the fingerprint. If not, a page is never cached.
func covered(inputs []string, folder, packages string) bool {
	return !slices.ContainsFunc(inputs, func(input string) bool {
		if packages != "" && strings.HasPrefix(input, packages) {
			return false
		}
		way, err := filepath.Rel(folder, input)
		return err != nil || slices.ContainsFunc(strings.Split(way, string(filepath.Separator)), unhashed)
	})
}
