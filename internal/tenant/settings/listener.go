package settings

import (
	"net"

	"github.com/interlock/interlock/internal/base/yamlfile"
)

// Listener is the one HTTP listener that all tenants' channels share.
type Listener struct {
	// Listen is where ingest takes their requests. The default is 127.0.0.1:8420; port 0 takes any.
	Listen string `yaml:"listen"`
}

func (l Listener) check(at yamlfile.Node) {
	if _, _, err := net.SplitHostPort(l.Listen); err != nil && l.Listen != ChannelsOff {
		at.Key("listen").Errorf("`listen` is a host and port, such as 127.0.0.1:8420, or off")
	}
}

// ChannelsOff, in place of an address, makes an instance of ingest neither listen nor deliver outcomes.
// They then wait for an instance that does.
const ChannelsOff = "off"
