package bus

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
)

// IsLoopback reports whether a host is this machine.
func IsLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// clientTLS returns nil where the client needn't ask for TLS. A URL that starts with tls:// still does.
func clientTLS(o Options) (*tls.Config, error) {
	embedded := o.URL == ""
	switch {
	case embedded && o.TLS.Cert != "":
		return trustOnly(o.TLS.Cert)
	case embedded:
		return nil, nil
	case o.TLS == TLS{} && (o.Plaintext || allLoopback(o.URL)):
		return nil, nil
	case o.TLS.CA == "":
		return WithCertificate(o, &tls.Config{})
	}
	text, err := os.ReadFile(o.TLS.CA)
	if err != nil {
		return nil, fmt.Errorf("bus.tls.ca: %w", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("bus.tls.ca: %s holds no certificate in PEM", o.TLS.CA)
	}
	return WithCertificate(o, &tls.Config{RootCAs: authorities})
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

// trustOnly trusts one certificate, that of the embedded bus. It expects the name that is in the certificate,
// because the folder's processes reach the bus by an address that needn't be.
func trustOnly(path string) (*tls.Config, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("bus.tls.cert: %w", err)
	}
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, fmt.Errorf("bus.tls.cert: %s holds no certificate in PEM", path)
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
