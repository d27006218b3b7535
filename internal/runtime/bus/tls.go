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
)

// IsLoopback reports whether a host is this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// clientTLS returns nil where there is to be none.
func clientTLS(o Options) (secure *tls.Config, err error) {
	switch {
	case o.URL == "" && o.TLS.Cert != "":
		return pinned(o.TLS.Cert)
	case o.URL == "" || o.TLS == TLS{} && (o.Plaintext || allLoopback(o.URL)):
		return nil, nil // tls:// in the URL still asks for it
	case o.TLS.CA == "":
		return WithCertificate(o, &tls.Config{})
	}
	text, err := os.ReadFile(o.TLS.CA)
	if secure = (&tls.Config{RootCAs: x509.NewCertPool()}); err != nil || !secure.RootCAs.AppendCertsFromPEM(text) {
		return nil, errors.Join(fmt.Errorf("bus.tls.ca: %s holds no certificate in PEM", o.TLS.CA), err)
	}
	return WithCertificate(o, secure)
}

func allLoopback(servers string) bool {
	for server := range strings.SplitSeq(servers, ",") {
		if _, address, found := strings.Cut(server, "://"); found {
			server = address
		}
		if u, err := url.Parse("//" + strings.TrimSpace(server)); err != nil || !IsLoopback(u.Hostname()) {
			return false
		}
	}
	return true
}

// WithCertificate adds the certificate in the options, if there is one, to a TLS configuration.
func WithCertificate(o Options, secure *tls.Config) (*tls.Config, error) {
	if o.TLS.Cert == "" {
		return secure, nil
	}
	pair, err := tls.LoadX509KeyPair(o.TLS.Cert, o.TLS.Key)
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
