package busserver

import (
	"fmt"
	"net"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/interlock/interlock/internal/ops/busaccess"
	"github.com/interlock/interlock/internal/tenant/settings"
)

// serverOptions configures nats-server for a folder. It first creates any password that a login lacks.
func serverOptions(config *settings.Settings) (*server.Options, error) {
	if _, err := busaccess.CreatePasswords(config); err != nil {
		return nil, err
	}
	accounts, err := busaccess.ServerConfig(config)
	if err != nil {
		return nil, err
	}
	options := &server.Options{}
	if err := options.ProcessConfigString(accounts); err != nil {
		return nil, fmt.Errorf("configuring the bus: %w", err)
	}
	if options.Host, options.Port, err = parseListen(config.Bus.Listen); err != nil {
		return nil, fmt.Errorf("%q is not a host and port, such as 127.0.0.1:4222", config.Bus.Listen)
	}
	if options.TLSConfig, err = serverTLS(config); err != nil {
		return nil, err
	}
	options.JetStream = true
	options.StoreDir = config.Path(storeDir)
	options.SyncAlways = config.Bus.Sync == "always"
	options.NoSigs = true // the command handles signals, and stops the services before the bus
	options.DisableJetStreamBanner = true
	return options, nil
}

// parseListen splits HOST:PORT. Port 0 means any free port, which nats-server spells differently.
func parseListen(address string) (host string, port int, err error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	if port, err = strconv.Atoi(portText); err != nil {
		return "", 0, err
	}
	if port == 0 {
		port = server.RANDOM_PORT
	}
	return host, port, nil
}
