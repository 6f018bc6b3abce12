// Command dist builds the release archives of the module in the working directory, into dist.
//
//	dist linux/amd64 windows/amd64
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var games = []string{"./games/soldier", "./games/swords"}

const tool = "./cmd/riposte"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(targets []string) error {
	var sums strings.Builder
	for _, target := range targets {
		name, archive, err := release(target)
		if err == nil {
			err = errors.Join(os.MkdirAll("dist", 0o755), os.WriteFile(filepath.Join("dist", name), archive, 0o644))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Printf("dist/%s (%.0f MB)\n", name, float64(len(archive))/1e6)
	}
	return os.WriteFile("dist/SHA256SUMS", []byte(sums.String()), 0o644)
}

// release returns the archive for one system. It holds one folder, of its own name.
func release(target string) (name string, archive []byte, err error) {
	top, err := os.MkdirTemp("", "dist")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(top)
	system, processor, _ := strings.Cut(target, "/")
	name = "riposte-" + system + "-" + processor
	if err := fill(filepath.Join(top, name), system, processor); err != nil {
		return "", nil, err
	}
	if system == "windows" {
		archive, err = zipOf(os.DirFS(top))
		return name + ".zip", archive, err
	}
	archive, err = tarOf(os.DirFS(top))
	return name + ".tar.gz", archive, err
}

func fill(dir, system, processor string) error {
	out := func(pkg string) string {
		if system == "windows" {
			pkg += ".exe"
		}
		return filepath.Join(dir, filepath.Base(pkg))
	}
	for _, game := range games {
		if _, err := goCommand(nil, "run", game, "build", "--target", system+"/"+processor, "--out", out(game)); err != nil {
			return err
		}
	}
	env := []string{"GOOS=" + system, "GOARCH=" + processor, "CGO_ENABLED=0"}
	if _, err := goCommand(env, "build", "-trimpath", "-ldflags=-s -w", "-o", out(tool), tool); err != nil {
		return err
	}
	notices, err := licences(env)
	own, ownErr := os.ReadFile("LICENSE")
	if err := errors.Join(err, ownErr); err != nil {
		return err
	}
	for name, text := range map[string][]byte{"LICENSE": own, "NOTICES.txt": notices, "README.txt": []byte(readme)} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), text, 0o644))
	}
	return err
}

const readme = `Riposte's games and its tool. They need nothing but a browser.

  soldier   Soldier Fight, a 2D arena shooter
  swords    Swords, a sword fight for headsets or the mouse
  riposte   the lobby, and other tools

Run a game to play it against bots. Add --lan for a link that friends on your network can open, or --help for the rest.
`

func zipOf(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	err := errors.Join(w.AddFS(files), w.Close())
	return out.Bytes(), err
}

func tarOf(files fs.FS) ([]byte, error) {
	var out bytes.Buffer
	gz := gzip.NewWriter(&out)
	w := tar.NewWriter(gz)
	err := errors.Join(w.AddFS(files), w.Close(), gz.Close())
	return out.Bytes(), err
}

func goCommand(env []string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	return strings.TrimSpace(string(out)), err
}
