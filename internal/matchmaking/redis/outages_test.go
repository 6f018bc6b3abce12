//go:build e2e && unix

package redis_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/riposte-net/riposte/internal/matchmaking/redis"
	"github.com/riposte-net/riposte/internal/matchmaking/server"
	"github.com/riposte-net/riposte/internal/testing/redistest"
	"github.com/riposte-net/riposte/lobby"
)

func key(n byte) ed25519.PrivateKey { return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{n}, 32)) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestStoreReportsAnOutageOnceAndMendsItself(t *testing.T) {
	for name, fault := range map[string][2]func(*redistest.Server){
		"restart": {(*redistest.Server).Kill, (*redistest.Server).Revive},
		"hang":    {(*redistest.Server).Freeze, (*redistest.Server).Thaw},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, log, ctx := redistest.Start(t, "--requirepass", "swordfish"), new(strings.Builder), t.Context()
			s := must(redis.Open(ctx, redis.Config{
				URL: "redis://:swordfish@" + r.Addr, Key: key(1), Log: slog.New(slog.NewTextHandler(log, nil)),
			}))
			defer s.Close()
			fresh := server.Record{Key: "a", Expires: time.Now().Add(time.Hour)}
			must(s.Swap(ctx, fresh))
			old, events := must(s.Get(ctx, "a")), make(chan string, 9)
			subscribe := func() func() {
				return must(s.Subscribe(ctx, "a", func(m []byte) { events <- string(m) }, func() { events <- "lost" }))
			}
			defer subscribe()()

			fault[0](r)
			first := <-events
			if _, err := s.Get(ctx, "a"); first != "lost" || !errors.Is(err, lobby.ErrUnavailable) {
				t.Fatalf("the subscriber heard %q, and a call gave %v", first, err)
			}
			for fault[1](r); s.Err() != nil; {
				time.Sleep(10 * time.Millisecond)
			}
			defer subscribe()()
			if err := errors.Join(s.Publish(ctx, "a", []byte("1")), s.Publish(ctx, "a", []byte("2"))); err != nil {
				t.Fatal(err)
			}
			if got := <-events + <-events; got != "12" {
				t.Errorf("heard %q", got)
			}
			emptied := must(s.Swap(ctx, fresh))
			if emptied != (name == "restart") || must(s.Swap(ctx, old)) == emptied {
				t.Errorf("Redis was emptied: %v; and the old revision was not judged so", emptied)
			}
			s.Close()
			if text := log.String(); strings.Count(text, "Redis is lost") != 1 || strings.Contains(text, "swordfish") {
				t.Error(text)
			}
		})
	}
}

func TestLobbiesOnOneDatabaseNeedOneKey(t *testing.T) {
	url := redistest.Start(t).URL()
	defer must(redis.Open(t.Context(), redis.Config{URL: url, Key: key(1)})).Close()
	defer must(redis.Open(t.Context(), redis.Config{URL: url, Key: key(1)})).Close()
	defer must(redis.Open(t.Context(), redis.Config{URL: url + "/1", Key: key(2)})).Close()
	if _, err := redis.Open(t.Context(), redis.Config{URL: url, Key: key(2)}); !errors.Is(err, redis.ErrOtherKey) {
		t.Fatalf("another key gave %v", err)
	}
}

func TestCertificateAndPasswordAreChecked(t *testing.T) {
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	pair, file := lender.TLS.Certificates[0], filepath.Join(t.TempDir(), "redis.pem")
	private := must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))
	if err := os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...,
	), 0o600); err != nil {
		t.Fatal(err)
	}
	addr := redistest.Start(t, "--port", "0", "--tls-port", "PORT", "--tls-cert-file", file, "--tls-key-file", file,
		"--tls-auth-clients", "no", "--requirepass", "sword/fish").Addr
	trusting := "@" + addr + "?skip_verify=true"
	must(redis.Open(t.Context(), redis.Config{URL: "rediss://:sword%2Ffish" + trusting, Key: key(1)})).Close()
	for url, want := range map[string]string{
		"rediss://:sword%2Ffish@" + addr: "certificate", "rediss://:swordplay" + trusting: "WRONGPASS",
	} {
		_, err := redis.Open(t.Context(), redis.Config{URL: url, Key: key(1)})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "swordplay") {
			t.Errorf("%s: got %v, want %s", url, err, want)
		}
	}
}
