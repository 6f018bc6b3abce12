package https

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/acme"
	"golang.org/x/crypto/acme/autocert"

	"github.com/riposte-net/riposte/internal/files"
	"github.com/riposte-net/riposte/internal/net/async"
)

// After a failure the wait doubles between these. The manager remembers one for a minute, and authorities allow few.
const firstRetry, lastRetry = 2 * time.Minute, time.Hour

var errNotIssued = errors.New("no certificate has been issued yet")

// issued is a certificate from an authority that speaks ACME. It is asked for at the start, and never by a visitor's
// hello, so a mistake shows in the log at once and strangers cannot spend the authority's rate limit.
type issued struct {
	domain  string
	manager *autocert.Manager
	log     *slog.Logger
	tried   chan struct{} // closed once the first attempt is over
	held    atomic.Bool
}

func newIssued(domain, directory, cache string, log *slog.Logger) (_ *issued, err error) {
	if cache == "" {
		cache, err = inConfigFolder("acme")
		if err != nil {
			return nil, err
		}
	}
	// Each authority has a folder, or a certificate from a rehearsal would be served until it expired.
	cache = filepath.Join(cache, fmt.Sprintf("%.8x", sha256.Sum256([]byte(directory))))
	if err := checkWritable(cache); err != nil {
		return nil, err
	}
	return &issued{domain: domain, log: log, tried: make(chan struct{}), manager: &autocert.Manager{
		Client: &acme.Client{DirectoryURL: directory, UserAgent: "riposte"},
		Prompt: autocert.AcceptTOS,
		Cache:  autocert.DirCache(cache),
		HostPolicy: func(ctx context.Context, host string) error {
			return autocert.HostWhitelist(domain)(ctx, withoutPort(host))
		},
	}}, nil
}

// checkWritable finds what the manager would pass over in silence, to ask for a new certificate at every start.
func checkWritable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return files.Writable(filepath.Join(dir, "certificates"))
}

func (c *issued) get(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if slices.Equal(hello.SupportedProtos, []string{acme.ALPNProto}) {
		return c.manager.GetCertificate(hello) // the authority's own challenge
	}
	select {
	case <-c.tried:
	case <-time.After(10 * time.Second):
	}
	if !c.held.Load() {
		return nil, errNotIssued
	}
	return c.ask()
}

// ask always names the same kind of key, so that there is one certificate whoever comes.
func (c *issued) ask() (*tls.Certificate, error) {
	return c.manager.GetCertificate(&tls.ClientHelloInfo{
		ServerName: c.domain, CipherSuites: []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256},
	})
}

// keep gets the first certificate. The manager renews it, but tells nobody if it cannot.
func (c *issued) keep(ctx context.Context) {
	ok := c.obtain(firstRetry)
	close(c.tried)
	for wait := firstRetry; !ok && async.Sleep(ctx, wait); {
		wait = min(2*wait, lastRetry)
		ok = c.obtain(wait)
	}
	for async.Sleep(ctx, 6*time.Hour) {
		if held, err := c.ask(); err == nil && overdue(held, time.Now()) {
			c.log.Error("the certificate has not been renewed: check the domain's address and ports",
				"domain", c.domain, "expires", held.Leaf.NotAfter)
		}
	}
}

func (c *issued) obtain(retry time.Duration) bool {
	held, err := c.ask()
	if err != nil {
		c.log.Error("no certificate: the domain must lead here, on TCP port 443, or on port 80 with --http-listen :80",
			"domain", c.domain, "cause", err, "retry", retry)
		return false
	}
	c.held.Store(true)
	c.log.Info("the certificate is ready", "domain", c.domain, "expires", held.Leaf.NotAfter)
	return true
}

// overdue reports whether half of the time that the manager leaves for a renewal has gone.
func overdue(c *tls.Certificate, now time.Time) bool {
	return c.Leaf.NotAfter.Sub(now) < min(c.Leaf.NotAfter.Sub(c.Leaf.NotBefore)/3, 30*24*time.Hour)/2
}
