// Package settings reads interlock.yaml, which holds what all tenants share, and the names of the tenants.
// It reads no tenant's files, so a mistake in a skill can't stand between an operator and the halt or the audit log.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/interlock/interlock/internal/base/secret"
	"github.com/interlock/interlock/internal/base/yamlfile"
)

const (
	// File is the name of the folder's main file.
	File = "interlock.yaml"
	// FirstFormat and Format are the oldest and the newest version of the folder's layout and rules.
	FirstFormat, Format = 1, 2
)

// ErrNoFolder means that a directory is not an operator's folder.
var ErrNoFolder = errors.New("there is no " + File)

// Settings is interlock.yaml, and where it was found.
type Settings struct {
	Format int `yaml:"format"`
	Bus    Bus `yaml:"bus"`
	Ledger struct {
		// Postgres refers to a connection URL. By default the ledger is data/ledger.db, which only one machine can share.
		Postgres secret.Ref `yaml:"postgres"`
	} `yaml:"ledger"`
	// Screen switches the injection screen. The default is true.
	Screen bool `yaml:"screen"`
	// Embeddings replaces the embedded intent model with an OpenAI-compatible endpoint.
	Embeddings *Endpoint `yaml:"embeddings"`
	// Planner is the language model that proposes skills. By default none is asked.
	Planner   *Planner `yaml:"planner"`
	Telemetry struct {
		// OTLPEndpoint is the base URL of a collector. By default OTEL_EXPORTER_OTLP_ENDPOINT decides.
		OTLPEndpoint string `yaml:"otlp_endpoint"`
	} `yaml:"telemetry"`
	Users     Users     `yaml:"users"`
	Console   Console   `yaml:"console"`
	Knowledge Knowledge `yaml:"knowledge"`
	Channels  Listener  `yaml:"channels"`

	// Dir is the absolute path of the operator's folder.
	Dir string `yaml:"-"`
	// TenantNames lists the folders in tenants/, in order.
	TenantNames []string `yaml:"-"`
	// MetricsPort is the first of the ports that `up` gives its services, one each. By default they take any.
	MetricsPort int `yaml:"-"`
}

// Load reads a folder's settings. Mistakes come back together, as yamlfile.Problems, beside what could be read.
func Load(dir string) (*Settings, error) {
	var problems yamlfile.Problems
	s, err := Read(dir, &problems)
	if err != nil {
		return nil, err
	}
	return s, problems.Err()
}

// Read is Load for a caller that goes on to read more of the folder, and reports all mistakes at once.
func Read(dir string, problems *yamlfile.Problems) (*Settings, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("finding the folder: %w", err)
	}
	folder := yamlfile.Folder{Files: os.DirFS(dir), Problems: problems}
	if _, err := fs.Stat(folder.Files, File); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w in %s; name the folder with -C, or make one with `interlock init DIR`", ErrNoFolder, dir)
	}
	s := &Settings{Screen: true, Bus: defaultBus, Dir: dir, TenantNames: tenantNames(folder)}
	s.Console.Listen = "127.0.0.1:7400"
	s.Channels.Listen = "127.0.0.1:8420"
	clean := problems.File(File).Watch()
	at := folder.Document(File)
	if at.Decode(s) && clean() {
		s.check(at)
	}
	s.Bus.URL = cmp.Or(s.Bus.URL, at.Key("bus").Key("url").Text()) // a halt must find the bus despite other mistakes
	return s, nil
}

// Path returns the absolute form of a path that is given from the folder.
func (s *Settings) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

func (s *Settings) check(at yamlfile.Node) {
	if s.Format < FirstFormat || s.Format > Format {
		at.Key("format").Errorf("this release reads `format: %d`, and the older `format: %d`", Format, FirstFormat)
	}
	s.Bus.check(at.Key("bus"))
	if s.Ledger.Postgres != "" {
		at.Key("ledger").Key("postgres").Check(s.Ledger.Postgres.Check())
	}
	if s.Telemetry.OTLPEndpoint != "" {
		CheckURL(at.Key("telemetry").Key("otlp_endpoint"), s.Telemetry.OTLPEndpoint)
	}
	if s.Embeddings != nil {
		s.Embeddings.check(at.Key("embeddings"))
	}
	if s.Planner != nil {
		s.Planner.check(at.Key("planner"))
	}
	s.Knowledge.check(at.Key("knowledge"))
	s.Channels.check(at.Key("channels"))
	s.Console.check(at.Key("console"))
	s.checkUsers(at.Key("users"))
}

// CheckURL records a problem unless the text is an HTTP or HTTPS URL.
func CheckURL(at yamlfile.Node, text string) {
	if u, err := url.Parse(text); err != nil || u.Host == "" || !isHTTP(u) {
		at.Errorf("give a URL that starts with http:// or https://")
	}
}

func isHTTP(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }
