package https

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync/atomic"
	"time"

	"github.com/riposte-net/riposte/internal/files"
	"github.com/riposte-net/riposte/internal/net/async"
)

const (
	maxFile     = 1 << 20
	rereadEvery = 10 * time.Second
)

// certFiles are a chain and its key in PEM, perhaps in one file, which another program may renew.
type certFiles struct {
	chain, key string
	log        *slog.Logger
	current    atomic.Pointer[tls.Certificate]
}

// openFiles makes a self-signed certificate if one file is to hold everything and does not exist. That is kept, so that
// each visitor need accept it only once.
func openFiles(chain, key string, log *slog.Logger) (_ *certFiles, err error) {
	if chain == "" {
		chain, err = inConfigFolder("https.pem")
		if err != nil {
			return nil, err
		}
	}
	if _, err := os.Lstat(chain); key == "" && errors.Is(err, fs.ErrNotExist) {
		if err := selfSign(chain, time.Now()); err != nil {
			return nil, err
		}
	}
	f := &certFiles{chain: chain, key: cmp.Or(key, chain), log: log}
	c, err := f.load(time.Now())
	f.current.Store(c)
	return f, err
}

func (f *certFiles) get(*tls.ClientHelloInfo) (*tls.Certificate, error) { return f.current.Load(), nil }

// keep holds on to the certificate that it has while the files are wrong, as they are in the middle of a renewal.
func (f *certFiles) keep(ctx context.Context) {
	for complaint := ""; async.Sleep(ctx, rereadEvery); {
		c, err := f.load(time.Now())
		if err != nil {
			if err.Error() != complaint {
				f.log.Warn("the certificate was not renewed", "cause", err)
			}
			complaint = err.Error()
			continue
		}
		complaint = ""
		if !f.current.Swap(c).Leaf.Equal(c.Leaf) {
			f.log.Info("the certificate was renewed", "expires", c.Leaf.NotAfter)
		}
	}
}

func (f *certFiles) load(now time.Time) (*tls.Certificate, error) {
	chain, chainErr := files.ReadText(f.chain, maxFile)
	key, keyErr := files.ReadText(f.key, maxFile)
	if err := cmp.Or(chainErr, keyErr); err != nil {
		return nil, err
	}
	c, err := tls.X509KeyPair(chain, key)
	switch together := f.key == f.chain; {
	case err != nil && together:
		return nil, fmt.Errorf("%s must hold a certificate in PEM, and its key unless --cert-key names that: %w",
			f.chain, err)
	case err != nil:
		return nil, fmt.Errorf("%s must hold a certificate in PEM, and %s its key: %w", f.chain, f.key, err)
	case together && madeHere(&c) && c.Leaf.NotAfter.Sub(now) < certificateNotice:
		if err := selfSign(f.chain, now); err != nil {
			return nil, err
		}
		return f.load(now)
	case now.After(c.Leaf.NotAfter):
		return nil, fmt.Errorf("%s expired on %s: renew it", f.chain, c.Leaf.NotAfter.Format(time.DateOnly))
	}
	return &c, nil
}
