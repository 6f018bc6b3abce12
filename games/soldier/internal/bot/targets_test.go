//go:build e2e

package bot

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// wantDigest carries the digest of this machine's match to the same test, built for another target.
const wantDigest = "SOLDIER_WANT_DIGEST"

func TestMatchIsBitIdenticalOnOtherTargets(t *testing.T) {
	b, hash := fullHouse(t), sha256.New()
	for _, s := range b.World().Soldiers.All() {
		fmt.Fprintf(hash, "%v", s)
	}
	digest := fmt.Sprintf("%x after %d hits", hash.Sum(nil), b.hits)
	if want := os.Getenv(wantDigest); want != "" {
		if digest != want {
			t.Fatalf("seed %d: got %s, want %s", seed, digest, want)
		}
		return
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	node := filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "go_js_wasm_exec")
	rerun(t, digest, node, "GOOS=js", "GOARCH=wasm")
	if runtime.GOARCH == "amd64" {
		rerun(t, digest, "", "GOAMD64=v3") // both of these fuse multiplications into additions
		rerun(t, digest, "qemu-aarch64", "GOARCH=arm64")
	}
}

func rerun(t *testing.T, digest, runner string, target ...string) {
	cmd := exec.Command("go", "test", "-tags=e2e", "-trimpath", "-count=1", "-exec="+runner, "-run=^"+t.Name()+"$")
	cmd.Env = append(append(os.Environ(), wantDigest+"="+digest), target...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v: %v\n%s", target, err, out)
	}
}
