package https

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
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/riposte-net/riposte/internal/files"
)

const (
	// selfSigned is the issuer of the certificates that are made here, and so may be replaced here.
	selfSigned = "Riposte self-signed"
	// A certificate lasts less than the 825 days that Apple's systems allow, and is replaced in its last month.
	certificateLife, certificateNotice = 820 * 24 * time.Hour, 30 * 24 * time.Hour
)

func madeHere(c *tls.Certificate) bool { return c.Leaf.Issuer.CommonName == selfSigned }

// inConfigFolder returns the default place for what is kept across restarts.
func inConfigFolder(name string) (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is nowhere to keep a certificate, so name a place: %w", err)
	}
	dir = filepath.Join(dir, "riposte")
	return filepath.Join(dir, name), os.MkdirAll(dir, 0o700)
}

// selfSign writes a certificate and its key to one file. It names none of the machine's addresses: they are private,
// they change, and a browser warns of a self-signed certificate in the same way whatever it names.
func selfSign(path string, now time.Time) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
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
		return err
	}
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...)
	return files.Write(path, text, 0o600) // a game and a lobby may share it, so neither must see half
}
