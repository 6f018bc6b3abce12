package app

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
)

func TestACertificateIsKeptUntilItsLastMonth(t *testing.T) {
	path, now := filepath.Join(t.TempDir(), "https.pem"), time.Now()
	load := func(after time.Duration) *x509.Certificate {
		t.Helper()
		certificate, err := loadCertificate(path, now.Add(after))
		if err != nil {
			t.Fatal(err)
		}
		return certificate.Leaf
	}
	first := load(0)
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the key's file has mode %v", info.Mode())
	}
	if !load(certificateLife / 2).Equal(first) {
		t.Error("the certificate was not kept")
	}
	if renewed := load(certificateLife - time.Hour); renewed.Equal(first) || !load(certificateLife).Equal(renewed) {
		t.Error("the certificate was not renewed once")
	}
}

func TestAFileWithNoCertificateIsLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.txt")
	if err := os.WriteFile(path, []byte("notes"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := httpsFlags{Cert: path}.tlsConfig()
	if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || string(kept) != "notes" {
		t.Fatalf("got %v, and the file holds %q", err, kept)
	}
}

func TestOnePortTakesBothSchemesDespiteASilentVisitor(t *testing.T) {
	config, err := httpsFlags{Cert: filepath.Join(t.TempDir(), "https.pem")}.tlsConfig()
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "the page")
	})}
	either := secure(server, listener, config)
	go func() { _ = server.Serve(either) }()
	defer server.Close()
	silent, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()

	trusted := x509.NewCertPool()
	trusted.AddCert(config.Certificates[0].Leaf)
	client := http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	for _, scheme := range []string{"https", "http"} {
		reply, err := client.Get(scheme + "://" + listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		if body, _ := io.ReadAll(reply.Body); reply.Body.Close() != nil || string(body) != "the page" {
			t.Errorf("over %s: %q", scheme, body)
		}
	}
}

func TestOnlyOtherMachinesAreGivenHTTPSLinks(t *testing.T) {
	p := ports{addr: netip.MustParseAddrPort("0.0.0.0:7777"), https: new(tls.Config)}
	own, shared := p.ownLink(), p.link(netip.MustParseAddr("192.0.2.1"))
	if own != "http://127.0.0.1:7777/" || shared != "https://192.0.2.1:7777/" {
		t.Fatal(own, shared)
	}
}
