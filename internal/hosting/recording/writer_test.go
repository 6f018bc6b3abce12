package recording

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
)

func TestStuckDiskHoldsUpNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, file := io.Pipe()
		defer disk.Close()
		w, chunk, taken := newWriter(file), make([]byte, 1<<20), 0
		for n, err := w.Write(chunk); !errors.Is(err, errSlow); n, err = w.Write(chunk) {
			taken += n
			if err != nil || taken > 2*maxQueued {
				t.Fatalf("after %d bytes: %v", taken, err)
			}
		}
		if _, err := w.Write([]byte("a gap")); !errors.Is(err, errSlow) || !errors.Is(w.Close(), errSlow) {
			t.Errorf("a later write gives %v", err)
		}
		if n, _ := io.Copy(io.Discard, disk); int(n) != taken {
			t.Errorf("%d bytes were taken, and %d written once the disk woke", taken, n)
		}
	})
}

func TestDiskErrorReachesTheWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		disk, file := io.Pipe()
		w, full := newWriter(file), errors.New("full")
		_ = disk.CloseWithError(full)
		_, _ = w.Write([]byte("lost"))
		synctest.Wait()
		if _, err := w.Write([]byte("refused")); !errors.Is(err, full) || !errors.Is(w.Close(), full) {
			t.Errorf("got %v", err)
		}
	})
}

func TestSeriesLosesNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.WriteFile("a.replay", nil, 0o600), os.WriteFile("a-2.replay", []byte("old"), 0o600))
	for _, text := range []string{"first", "second"} { // as two runs of a program
		s := &Series{Path: "a.replay"}
		file, failed := s.Create()
		w := newWriter(file)
		_, _ = io.WriteString(w, text)
		err = errors.Join(err, failed, s.Check(), w.Close())
	}
	var all [][]byte
	names, _ := filepath.Glob("*")
	for _, name := range names {
		text, _ := os.ReadFile(name)
		all = append(all, []byte(name), text)
	}
	got := string(bytes.Join(all, []byte(" ")))
	if err != nil || got != "a-2.replay old a-3.replay second a.replay first" {
		t.Errorf("%s (%v)", got, err)
	}
	for path, want := range map[string]string{".": "is a folder", "none/a": "no folder none", "a.replay/a": "no folder"} {
		if err := (&Series{Path: path}).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}
