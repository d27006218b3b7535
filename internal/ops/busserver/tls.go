package busserver

import (
	"crypto/tls"
	"fmt"
	"net"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// serverTLS returns nil for a bus without a certificate. Such a bus may listen only on loopback, unless bus.plaintext is set.
func serverTLS(config *settings.Settings) (*tls.Config, error) {
	if config.Bus.TLS.Cert != "" {
		return bus.WithCertificate(config.BusOptions(), &tls.Config{})
	}
	host, _, _ := net.SplitHostPort(config.Bus.Listen) // serverOptions has checked the address
	if !bus.IsLoopback(host) && !config.Bus.Plaintext {
		return nil, fmt.Errorf("on %s, passwords and tickets would cross the network in the clear; "+
			"set bus.tls.cert and key, or bus.plaintext", config.Bus.Listen)
	}
	return nil, nil
}
