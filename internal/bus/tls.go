package bus

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/interlock/interlock/internal/config"
)

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func serverTLS(c *config.Config) (*tls.Config, error) {
	if c.Bus.TLS.Cert != "" {
		return withCertificate(c, &tls.Config{})
	}
	if host, _, _ := net.SplitHostPort(c.Bus.Listen); !isLoopback(host) && !c.Bus.Plaintext {
		return nil, fmt.Errorf("on %s, passwords and tickets would cross the network in the clear; set bus.tls.cert and key, or bus.plaintext", c.Bus.Listen)
	}
	return nil, nil
}

// clientTLS returns nil where there is to be none.
func clientTLS(c *config.Config) (secure *tls.Config, err error) {
	switch b := c.Bus; {
	case b.URL == "" && b.TLS.Cert != "":
		return pinned(c.Path(b.TLS.Cert))
	case b.URL == "" || b.TLS == config.TLS{} && (b.Plaintext || allLoopback(b.URL)):
		return nil, nil // tls:// in the URL still asks for it
	case b.TLS.CA == "":
		return withCertificate(c, &tls.Config{})
	}
	text, err := os.ReadFile(c.Path(c.Bus.TLS.CA))
	if secure = (&tls.Config{RootCAs: x509.NewCertPool()}); err != nil || !secure.RootCAs.AppendCertsFromPEM(text) {
		return nil, errors.Join(fmt.Errorf("bus.tls.ca: %s holds no certificate in PEM", c.Bus.TLS.CA), err)
	}
	return withCertificate(c, secure)
}

func allLoopback(servers string) bool {
	for server := range strings.SplitSeq(servers, ",") {
		if _, address, found := strings.Cut(server, "://"); found {
			server = address
		}
		if u, err := url.Parse("//" + strings.TrimSpace(server)); err != nil || !isLoopback(u.Hostname()) {
			return false
		}
	}
	return true
}

func withCertificate(c *config.Config, secure *tls.Config) (*tls.Config, error) {
	if c.Bus.TLS.Cert == "" {
		return secure, nil
	}
	pair, err := tls.LoadX509KeyPair(c.Path(c.Bus.TLS.Cert), c.Path(c.Bus.TLS.Key))
	if err != nil {
		return nil, fmt.Errorf("bus.tls: %w", err)
	}
	secure.Certificates = []tls.Certificate{pair}
	return secure, nil
}

// pinned trusts only the embedded bus's own certificate, under its own name, since the folder's processes reach it by address.
func pinned(path string) (*tls.Config, error) {
	text, err := os.ReadFile(path)
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errors.Join(fmt.Errorf("bus.tls.cert: %s holds no certificate in PEM", path), err)
	}
	leaf, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		return nil, fmt.Errorf("bus.tls.cert: %w", err)
	}
	secure := &tls.Config{RootCAs: x509.NewCertPool()}
	secure.RootCAs.AddCert(leaf)
	if len(leaf.DNSNames) > 0 {
		secure.ServerName = strings.Replace(leaf.DNSNames[0], "*", "bus", 1)
	} else if len(leaf.IPAddresses) > 0 {
		secure.ServerName = leaf.IPAddresses[0].String()
	}
	return secure, nil
}
