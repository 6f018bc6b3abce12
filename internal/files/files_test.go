//go:build unix

package files_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/riposte-net/riposte/internal/files"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestWriteKeepsALinkAndPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("a/b", 0o700), os.Symlink("a/b", "folder"), os.Symlink("../real", "a/b/link"))
	must(t, files.Write("folder/link", []byte("first"), 0o600), os.Chmod("a/real", 0o664))
	must(t, files.Write("folder/link", []byte("second"), 0o600))
	text, readErr := os.ReadFile("a/real")
	info, statErr := os.Stat("a/real")
	_, linkErr := os.Readlink("a/b/link")
	must(t, readErr, statErr, linkErr)
	if string(text) != "second" || info.Mode() != 0o664 {
		t.Errorf("the file holds %q, with mode %v", text, info.Mode())
	}
}

// The kernel refuses to grow a file past RLIMIT_FSIZE, which holds for a whole process.
func TestAWriteThatRunsOutOfRoomLeavesTheFolderAsItWas(t *testing.T) {
	const folderVariable = "FILES_TEST_FOLDER"
	if folder := os.Getenv(folderVariable); folder != "" {
		var limit syscall.Rlimit
		must(t, os.Chdir(folder), syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 8, Max: limit.Max}))
		_, keyErr := files.Key("key")
		writeErr := files.Write("list", []byte("more than eight bytes"), 0o600)
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		if !errors.Is(keyErr, syscall.EFBIG) || !errors.Is(writeErr, syscall.EFBIG) {
			t.Fatalf("got %v and %v", keyErr, writeErr)
		}
		return
	}
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "list"), []byte("old"), 0o600))
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), folderVariable+"="+folder)
	if out, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	left, _ := os.ReadDir(folder)
	if text, _ := os.ReadFile(filepath.Join(folder, "list")); len(left) != 1 || string(text) != "old" {
		t.Errorf("the folder has %v, and the list %q", left, text)
	}
	_, err := files.Key(filepath.Join(folder, "key"))
	must(t, err)
}

func TestProgramsThatStartTogetherGetOneSecretKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	keys, errs := make([][]byte, 8), make([]error, 8)
	var all sync.WaitGroup
	for i := range keys {
		all.Go(func() { keys[i], errs[i] = files.Key(path) })
	}
	all.Wait()
	info, err := os.Stat(path)
	must(t, append(errs, err)...)
	for _, key := range keys {
		if !bytes.Equal(key, keys[0]) || info.Mode() != 0o600 {
			t.Fatalf("the keys are %x, with mode %v", keys, info.Mode())
		}
	}
}

func TestAKeyIsReadAsEditorsSaveItAndNeverReplaced(t *testing.T) {
	want := bytes.Repeat([]byte{0xfb}, 32)
	line := base64.RawURLEncoding.EncodeToString(want)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(line + "\r\n")
	path := filepath.Join(t.TempDir(), "key")
	for _, text := range []string{line, "\ufeff" + line + "\r\n", "\n " + line + " \nmy key\n", wide} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		if key, err := files.Key(path); !bytes.Equal(key, want) {
			t.Errorf("%q gave %x, %v", text, key, err)
		}
	}
	for _, text := range []string{"", "notes", line[:40]} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := files.Key(path)
		if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "holds no key") || string(kept) != text {
			t.Errorf("%q gave %v, and became %q", text, err, kept)
		}
	}
}
