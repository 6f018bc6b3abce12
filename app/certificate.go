package app

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"
)

const (
	// selfSigned is the issuer of the certificates that are made here, and so may be replaced here.
	selfSigned = "Riposte self-signed"
	// A certificate lasts less than the 825 days that Apple's systems allow, and is replaced in its last month.
	certificateLife, certificateNotice = 820 * 24 * time.Hour, 30 * 24 * time.Hour
	maxCertificateFile                 = 1 << 20
)

// loadCertificate returns the chain and key in a PEM file. If there is no file it makes a self-signed one, which is
// kept so that each visitor need accept it only once.
func loadCertificate(path string, now time.Time) (tls.Certificate, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return createCertificate(path, now)
	} else if err != nil {
		return tls.Certificate{}, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxCertificateFile))
	if err := errors.Join(err, file.Close()); err != nil {
		return tls.Certificate{}, err
	}
	kept, err := tls.X509KeyPair(text, text)
	switch {
	case err != nil:
		return kept, fmt.Errorf("%s must hold a certificate and its key in PEM, or not exist: %w", path, err)
	case kept.Leaf.Issuer.CommonName == selfSigned && kept.Leaf.NotAfter.Sub(now) < certificateNotice:
		return createCertificate(path, now)
	case now.After(kept.Leaf.NotAfter):
		return kept, fmt.Errorf("%s expired on %s: renew it", path, kept.Leaf.NotAfter.Format(time.DateOnly))
	}
	return kept, nil
}

func defaultCertificatePath() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is nowhere to keep a certificate, so name a file: %w", err)
	}
	dir = filepath.Join(dir, "riposte")
	return filepath.Join(dir, "https.pem"), os.MkdirAll(dir, 0o700)
}

// createCertificate names none of the machine's addresses: they are private, they change, and a browser warns of a
// self-signed certificate in the same way whatever it names.
func createCertificate(path string, now time.Time) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: selfSigned},
		NotBefore:   now.Add(-24 * time.Hour),
		NotAfter:    now.Add(certificateLife),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	signed, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	secret, secretErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(signErr, secretErr); err != nil {
		return tls.Certificate{}, err
	}
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair(text, text)
}
