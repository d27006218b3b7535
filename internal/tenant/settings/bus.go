package settings

import (
	"net"
	"strings"

	"github.com/interlock/interlock/internal/base/limit"
	"github.com/interlock/interlock/internal/base/yamlfile"
	"github.com/interlock/interlock/internal/runtime/bus"
)

// Bus says where NATS is.
type Bus struct {
	// URL names a bus that runs elsewhere, with commas between a cluster's servers. By default `up` embeds one.
	URL string `yaml:"url"`
	// Listen is the embedded bus's address. The default is 127.0.0.1:4222; port 0 takes any.
	Listen string `yaml:"listen"`
	// Sync is when the embedded bus fsyncs: "always", the default, or "interval".
	Sync string `yaml:"sync"`
	// Replicas is the number of copies of each stream. The default is 1.
	Replicas int `yaml:"replicas"`
	// IntakeMiB is each tenant's backlog at which publishers are refused. The default is 256.
	IntakeMiB int `yaml:"intake_mib"`
	TLS       TLS `yaml:"tls"`
	// Plaintext allows a bus beyond loopback to go without TLS. The default is false.
	Plaintext bool `yaml:"plaintext"`
}

// TLS holds the paths of PEM files.
type TLS struct {
	// CA is the authority that signed the certificate of the bus at URL. The default is the system's authorities.
	CA string `yaml:"ca"`
	// Cert and Key are the embedded bus's, or else those that clients show to the bus at URL.
	Cert string `yaml:"cert"`
	Key  string `yaml:"key"`
}

var defaultBus = Bus{Listen: "127.0.0.1:4222", Sync: "always", Replicas: 1, IntakeMiB: limit.IntakeMiB}

// IntakeBytes is IntakeMiB in bytes.
func (b Bus) IntakeBytes() int64 { return int64(b.IntakeMiB) << 20 }

func (b Bus) check(at yamlfile.Node) {
	if _, _, err := net.SplitHostPort(b.Listen); err != nil {
		at.Key("listen").Errorf("`listen` is a host and port, such as 127.0.0.1:4222")
	}
	if strings.Contains(b.URL, "@") {
		at.Key("url").Errorf("secrets don't belong in configuration; the passwords are in secrets/bus")
	}
	if b.Sync != "always" && b.Sync != "interval" {
		at.Key("sync").Errorf("`sync` must be always or interval")
	}
	if b.Replicas < 1 || b.Replicas > 5 || (b.Replicas > 1 && b.URL == "") {
		at.Key("replicas").Errorf("`replicas` runs from 1 to 5, and more than 1 needs a cluster at `url`")
	}
	if b.IntakeMiB < 1 || b.IntakeMiB > 1<<20 {
		at.Key("intake_mib").Errorf("`intake_mib` runs from 1 to %d", 1<<20)
	}
	if (b.TLS.Cert == "") != (b.TLS.Key == "") || (b.TLS.CA != "" && b.URL == "") {
		at.Key("tls").Errorf("`cert` and `key` go together, and `ca` is for a bus at `url`")
	}
}

// BusOptions returns what a client needs to know of the bus.
func (s *Settings) BusOptions() bus.Options {
	b := s.Bus
	return bus.Options{
		Dir: s.Dir, URL: b.URL, Plaintext: b.Plaintext, Replicas: b.Replicas, IntakeBytes: b.IntakeBytes(), Tenants: s.TenantNames,
		TLS: bus.TLS{CA: s.optionalPath(b.TLS.CA), Cert: s.optionalPath(b.TLS.Cert), Key: s.optionalPath(b.TLS.Key)},
	}
}

func (s *Settings) optionalPath(name string) string {
	if name == "" {
		return ""
	}
	return s.Path(name)
}
