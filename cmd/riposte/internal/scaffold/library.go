package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

const libraryPath = "github.com/riposte-net/riposte"

// A library is the copy of Riposte that a new game depends on: a version in the module cache, or a clone. Neither needs
// the module to be published. The fields are those of "go mod download -json".
type library struct {
	Dir                    string
	Version, Sum, GoModSum string // empty for a clone
}

func findLibrary(ctx context.Context, clone string) (library, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return library{}, errors.New("the go command is not on the PATH: install Go")
	}
	if clone != "" {
		return openClone(clone)
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" {
		return installed(ctx, info.Main)
	}
	// A release binary records no folder.
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) {
		if l, err := openClone(strings.TrimSuffix(filepath.Dir(file), filepath.FromSlash(ownFolder))); err == nil {
			return l, nil
		}
	}
	return library{}, errors.New("a game is built from Riposte's source, which is not here: clone it, and add --library DIR")
}

const ownFolder = "/cmd/riposte/internal/scaffold"

func openClone(dir string) (library, error) {
	dir, err := filepath.Abs(dir)
	mod, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	if words := strings.Fields(string(mod)); err != nil || len(words) < 2 || words[1] != libraryPath {
		return library{}, fmt.Errorf("%s is not a clone of Riposte: it has no go.mod for %s", dir, libraryPath)
	}
	return library{Dir: dir}, nil
}

// installed returns the version that go install built this program from. No checksum database knows an unpublished
// module, so the program's own record of the sum vouches for it.
func installed(ctx context.Context, own debug.Module) (l library, _ error) {
	out, err := goCommand(ctx, os.TempDir(), []string{"GONOSUMDB=" + libraryPath},
		"mod", "download", "-json", libraryPath+"@"+own.Version)
	err = cmp.Or(err, json.Unmarshal(out, &l))
	if err != nil || l.Sum != own.Sum {
		return l, fmt.Errorf("the module cache no longer holds Riposte %s: install it again, or add --library DIR", own.Version)
	}
	return l, nil
}

// require writes a game's go.mod and go.sum. They start as the library's own, so that the game gets the versions that
// the library was tested with.
func (l library) require(ctx context.Context, dir, module string) error {
	edit := []string{"mod", "edit", "-module", module, "-require", libraryPath + "@" + cmp.Or(l.Version, "v0.0.0")}
	added := map[string]string{"go.mod": "", "go.sum": ""}
	if l.Version == "" {
		edit = append(edit, "-replace", libraryPath+"="+l.Dir)
	} else {
		added["go.sum"] = fmt.Sprintf("%s %s %s\n%[1]s %[2]s/go.mod %[4]s\n", libraryPath, l.Version, l.Sum, l.GoModSum)
	}
	for name, lines := range added {
		data, err := os.ReadFile(filepath.Join(l.Dir, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), append(data, lines...), 0o644)
		}
		if err != nil {
			return err
		}
	}
	if _, err := goCommand(ctx, dir, nil, edit...); err != nil {
		return err
	}
	_, _ = goCommand(ctx, dir, nil, "mod", "tidy") // offline it may fail, and the longer list works as well
	return ctx.Err()
}

func goCommand(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &complaint
	cmd.Env = append(append(cmd.Environ(), "GOWORK=off"), env...)
	out, err := cmd.Output()
	if err != nil && complaint.Len() > 0 {
		err = errors.New(strings.TrimSpace(complaint.String()))
	}
	return out, err
}
