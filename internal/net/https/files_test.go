package https

import (
	"bytes"
	"crypto/x509"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var quiet = slog.New(slog.DiscardHandler)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newPair returns the PEM of a certificate that was made at some time, and of its key.
func newPair(t *testing.T, made time.Time) (chain, key []byte) {
	path := filepath.Join(t.TempDir(), "both.pem")
	check(t, selfSign(path, made))
	text, err := os.ReadFile(path)
	check(t, err)
	at := bytes.LastIndex(text, []byte("-----BEGIN"))
	return text[:at], text[at:]
}

func TestASelfSignedCertificateIsKeptUntilItsLastMonth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "https.pem")
		startAfter := func(wait time.Duration) *x509.Certificate {
			time.Sleep(wait)
			f, err := openFiles(path, "", quiet)
			check(t, err)
			return f.current.Load().Leaf
		}
		first := startAfter(0)
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("the key's file has mode %v", info.Mode())
		}
		if !startAfter(certificateLife - certificateNotice - time.Hour).Equal(first) {
			t.Error("the certificate was not kept")
		}
		if renewed := startAfter(2 * time.Hour); renewed.Equal(first) || !startAfter(time.Hour).Equal(renewed) {
			t.Error("the certificate was not renewed once")
		}
	})
}

func TestRenewedFilesAreTakenUpOnceTheyAgree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, log := t.TempDir(), new(strings.Builder)
		chainPath, keyPath := filepath.Join(dir, "chain.pem"), filepath.Join(dir, "key.pem")
		chain, key := newPair(t, time.Now())
		check(t, os.WriteFile(chainPath, chain, 0o600))
		check(t, os.WriteFile(keyPath, key, 0o600))
		f, err := openFiles(chainPath, keyPath, slog.New(slog.NewTextHandler(log, nil)))
		check(t, err)
		first := f.current.Load().Leaf
		go f.keep(t.Context())
		renewedAfter := func(path string, text []byte) bool {
			check(t, os.WriteFile(path, text, 0o600))
			time.Sleep(3 * rereadEvery)
			synctest.Wait()
			served, _ := f.get(nil)
			return !served.Leaf.Equal(first)
		}

		chain, key = newPair(t, time.Now())
		if renewedAfter(chainPath, chain) || strings.Count(log.String(), "was not renewed") != 1 {
			t.Fatalf("half a renewal should change nothing, and be logged once:\n%s", log)
		}
		if !renewedAfter(keyPath, key) || strings.Count(log.String(), "was renewed") != 1 {
			t.Fatalf("a whole one should be served, and be logged once:\n%s", log)
		}
	})
}

func TestWrongFilesAreNamedAndLeftAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	chain, _ := newPair(t, time.Now())
	oldChain, oldKey := newPair(t, time.Now().Add(-2*certificateLife))
	texts := map[string][]byte{
		"notes": []byte("notes"), "chain": chain, "old": oldChain, "old.key": oldKey, "huge": make([]byte, maxFile+1),
	}
	for name, text := range texts {
		check(t, os.WriteFile(name, text, 0o600))
	}
	for want, flags := range map[string]Flags{
		"notes must hold": {Cert: "notes"},
		"--cert-key":      {Cert: "chain"},
		"does not match":  {Cert: "chain", CertKey: "old.key"},
		"old expired on":  {Cert: "old", CertKey: "old.key"},
		"open missing":    {Cert: "missing", CertKey: "old.key"},
		"over the limit":  {Cert: "huge"},
		"--acme-cache":    {Domain: "a.test", ACMEDirectory: authority, ACMECache: "notes"},
	} {
		if _, err := flags.Open(443, quiet); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for name, text := range texts {
		if kept, _ := os.ReadFile(name); !bytes.Equal(kept, text) {
			t.Errorf("%s was changed", name)
		}
	}
}
