//go:build linux

package trial

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed enet/ends.c
var enetSource []byte

// ErrNoENet is the error of ENet on a system that cannot build against it.
var ErrNoENet = errors.New("ENet cannot be built")

// ENet compiles a program into dir that runs the system's libenet. $CC names the compiler.
func ENet(ctx context.Context, dir string) (Peer, error) {
	compiler := cmp.Or(os.Getenv("CC"), "cc")
	compile := func(source []byte, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, compiler, append([]string{"-x", "c", "-"}, args...)...)
		cmd.Stdin = bytes.NewReader(source)
		return cmd.CombinedOutput()
	}
	if _, err := exec.LookPath(compiler); err != nil {
		return Peer{}, fmt.Errorf("%w: no C compiler %q: install the package gcc", ErrNoENet, compiler)
	}
	if _, err := compile([]byte("#include <enet/enet.h>\n"), "-fsyntax-only"); err != nil {
		return Peer{}, fmt.Errorf("%w: no enet/enet.h: install the package libenet-dev", ErrNoENet)
	}
	program := filepath.Join(dir, "enet")
	if out, err := compile(enetSource, "-O2", "-Wall", "-o", program, "-lenet"); err != nil {
		return Peer{}, fmt.Errorf("compile the ENet program: %w: %s", err, strings.TrimSpace(string(out)))
	}
	return Peer{Name: "enet", program: program}, nil
}
