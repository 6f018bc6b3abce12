package app

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"time"
)

type httpsFlags struct {
	HTTPS bool   `name:"https" help:"Serve other machines HTTPS, which headsets and microphones need."`
	Cert  string `file:"" placeholder:"FILE" help:"HTTPS with this PEM chain and key, self-signed if there is no file."`
}

// tlsConfig returns nil unless the flags ask for HTTPS.
func (f httpsFlags) tlsConfig() (_ *tls.Config, err error) {
	if !f.HTTPS && f.Cert == "" {
		return nil, nil
	}
	if f.Cert == "" {
		f.Cert, err = defaultCertificatePath()
	}
	var certificate tls.Certificate
	if err == nil {
		certificate, err = loadCertificate(f.Cert, time.Now())
	}
	if err != nil {
		return nil, fmt.Errorf("--cert: %w", err)
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}

// secure makes a server take both HTTPS and plain HTTP on one listener. Browsers trust plain HTTP from their own
// machine, so the host meets no warning; and a friend who types the address without its scheme is sent on.
func secure(server *http.Server, listener net.Listener, config *tls.Config) net.Listener {
	type connKey struct{}
	server.ConnContext = func(ctx context.Context, c net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, c)
	}
	pages := server.Handler
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		from, _ := netip.ParseAddrPort(r.RemoteAddr)
		if r.Context().Value(connKey{}).(*eitherConn).encrypted != nil || from.Addr().IsLoopback() {
			pages.ServeHTTP(w, r)
			return
		}
		http.Redirect(w, r, "https://"+r.Host+r.URL.RequestURI(), http.StatusTemporaryRedirect)
	})
	return eitherListener{listener, config}
}

type eitherListener struct {
	net.Listener
	config *tls.Config
}

func (l eitherListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &eitherConn{plain: plain{Conn: conn}, config: l.config}, nil
}

// An eitherConn is TLS or not, by its first byte. It waits for that in its first Read, under the server's deadline, so
// that a silent visitor holds up nobody else.
type eitherConn struct {
	plain
	config    *tls.Config
	encrypted *tls.Conn
}

// plain is a connection with its first byte put back.
type plain struct {
	net.Conn
	whole io.Reader // nil until that byte has come
}

func (p *plain) Read(data []byte) (int, error) { return p.whole.Read(data) }

func (c *eitherConn) Read(data []byte) (int, error) {
	const handshakeRecord = 0x16
	if c.whole == nil {
		first := make([]byte, 1)
		if _, err := io.ReadFull(c.Conn, first); err != nil {
			return 0, err
		}
		if c.whole = io.MultiReader(bytes.NewReader(first), c.Conn); first[0] == handshakeRecord {
			c.encrypted = tls.Server(&c.plain, c.config)
		}
	}
	if c.encrypted != nil {
		return c.encrypted.Read(data)
	}
	return c.plain.Read(data)
}

func (c *eitherConn) Write(data []byte) (int, error) {
	if c.encrypted != nil {
		return c.encrypted.Write(data)
	}
	return c.plain.Write(data)
}

// SetWriteBuffer lets package web keep a WebSocket's queue short.
func (c *eitherConn) SetWriteBuffer(size int) error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.SetWriteBuffer(size)
	}
	return nil
}
