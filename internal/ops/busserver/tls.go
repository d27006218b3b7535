package busserver

import (
	"crypto/tls"
	"fmt"
	"net"

	"github.com/interlock/interlock/internal/runtime/bus"
	"github.com/interlock/interlock/internal/tenant/settings"
)

func serverTLS(c *settings.Settings) (*tls.Config, error) {
	if c.Bus.TLS.Cert != "" {
		return bus.WithCertificate(c.BusOptions(), &tls.Config{})
	}
	if host, _, _ := net.SplitHostPort(c.Bus.Listen); !bus.IsLoopback(host) && !c.Bus.Plaintext {
		return nil, fmt.Errorf("on %s, passwords and tickets would cross the network in the clear; set bus.tls.cert and key, or bus.plaintext", c.Bus.Listen)
	}
	return nil, nil
}
